// Package manifest reads Kubernetes manifests as people save them, and as
// kubectl would: several documents, Lists, JSON, anchors, CRLF and byte order marks.
package manifest

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// MaxBytes bounds one file. The largest operators' manifests are a few megabytes.
const MaxBytes = 32 << 20

// Document is one object of a file.
type Document struct {
	metav1.TypeMeta
	Name string
	// File is where it came from.
	File string
	JSON []byte
}

func (d Document) String() string { return fmt.Sprintf("%s: %s %q", d.File, d.Kind, d.Name) }

// Decode fills an object, and names each field that its type lacks.
func (d Document) Decode(object any) error {
	unknown, err := strictjson.UnmarshalStrict(d.JSON, object)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Type.Kind() == reflect.String && (wrong.Value == "number" || wrong.Value == "bool") {
		return fmt.Errorf("%s: %s takes text, and YAML reads a %s there: put it in quotes", d, wrong.Field, wrong.Value)
	}
	if err = cmp.Or(err, errors.Join(unknown...)); err != nil {
		return fmt.Errorf("%s: %w", d, err)
	}
	return nil
}

// Read returns a file's objects, and warnings about values that YAML changed.
func Read(r io.Reader, file string) (documents []Document, warnings []string, err error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxBytes+1))
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	if len(data) > MaxBytes {
		return nil, nil, fmt.Errorf("%s is larger than %d bytes", file, MaxBytes)
	}
	data = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	objects, err := split(data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	for _, object := range objects {
		if documents, err = appendObject(documents, object, file); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", file, err)
		}
	}
	return documents, changedValues(data, file), nil
}

// split returns each document as JSON.
func split(data []byte) ([]json.RawMessage, error) {
	if objects, ok := splitJSON(data); ok {
		return objects, nil
	}
	var objects []json.RawMessage
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(data)))
	for offset := 0; ; {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, err
		}
		offset += max(0, bytes.Index(data[offset:], bytes.TrimSuffix(text, []byte("\n"))))
		object, err := yaml.YAMLToJSON(text)
		if err == nil {
			err = duplicateKey(text)
		}
		if err != nil {
			// Parsed again below blank lines, the error has the file's line number.
			padded := append(bytes.Repeat([]byte("\n"), bytes.Count(data[:offset], []byte("\n"))), text...)
			_, located := yaml.YAMLToJSON(padded)
			return nil, cmp.Or(located, duplicateKey(padded), err)
		}
		offset = min(len(data), offset+len(text)-1)
		objects = append(objects, object)
	}
}

func splitJSON(data []byte) (objects []json.RawMessage, ok bool) {
	for decoder := json.NewDecoder(bytes.NewReader(data)); ; {
		var object json.RawMessage
		if err := decoder.Decode(&object); err != nil {
			return objects, errors.Is(err, io.EOF)
		}
		objects = append(objects, object)
	}
}

func appendObject(documents []Document, object json.RawMessage, file string) ([]Document, error) {
	if string(object) == "null" {
		return documents, nil
	}
	var head struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        struct {
			Name string `json:"name"`
		} `json:"metadata"`
		Items []json.RawMessage `json:"items"`
	}
	if !bytes.HasPrefix(object, []byte("{")) {
		return nil, errors.New("a document is not a Kubernetes object")
	}
	if err := strictjson.UnmarshalCaseSensitivePreserveInts(object, &head); err != nil {
		return nil, err
	}
	if head.Kind == "" || head.APIVersion == "" {
		return nil, errors.New("a document lacks apiVersion or kind")
	}
	if !strings.HasSuffix(head.Kind, "List") || head.Metadata.Name != "" {
		return append(documents, Document{TypeMeta: head.TypeMeta, Name: head.Metadata.Name, File: file, JSON: object}), nil
	}
	var err error
	for _, item := range head.Items {
		if documents, err = appendObject(documents, item, file); err != nil {
			return nil, err
		}
	}
	return documents, nil
}
