// Package manifest reads Kubernetes manifests as people save them, and as
// kubectl would: several documents, Lists, JSON, anchors, CRLF and byte order marks.
package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path"
	"reflect"
	"regexp"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// MaxBytes bounds one file, with its YAML aliases written out. The largest operators' manifests are a few megabytes.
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
	unknownFields, err := strictjson.UnmarshalStrict(d.JSON, object)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && lacksQuotes(mismatch) {
		return fmt.Errorf("%s: %s takes text, and YAML reads a %s there: put it in quotes", d, mismatch.Field, mismatch.Value)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && lacksBar(mismatch) {
		return fmt.Errorf("%s: %s takes text, and YAML reads a map there: add a bar, as in `%s: |`",
			d, mismatch.Field, path.Ext(mismatch.Field)[1:])
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d, err)
	}
	if len(unknownFields) > 0 {
		return fmt.Errorf("%s: %w", d, errors.Join(unknownFields...))
	}
	return nil
}

func lacksQuotes(mismatch *json.UnmarshalTypeError) bool {
	return mismatch.Type.Kind() == reflect.String && (mismatch.Value == "number" || mismatch.Value == "bool")
}

func lacksBar(mismatch *json.UnmarshalTypeError) bool {
	isTemplate := strings.HasPrefix(mismatch.Field, "spec.workload.")
	return isTemplate && mismatch.Type.Kind() == reflect.String && mismatch.Value == "object"
}

// Unstructured returns the object, whatever its kind.
func (d Document) Unstructured() (*unstructured.Unstructured, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(d.JSON); err != nil {
		return nil, fmt.Errorf("%s: %w", d, err)
	}
	return object, nil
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
	offset := 0
	room := MaxBytes - len(data)
	for {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			return objects, nil
		}
		if err != nil {
			return nil, err
		}
		offset += max(0, bytes.Index(data[offset:], bytes.TrimSuffix(text, newline)))
		object, aliased, err := yamlToJSON(text, room)
		if err != nil {
			// Parsed again below blank lines, the document gives an error with the file's line number.
			linesAbove := bytes.Repeat(newline, bytes.Count(data[:offset], newline))
			if _, _, located := yamlToJSON(append(linesAbove, text...), room); located != nil {
				return nil, located
			}
			return nil, err
		}
		room -= aliased
		offset = min(len(data), offset+len(text)-1)
		objects = append(objects, object)
	}
}

var (
	newline = []byte("\n")
	// templateWithoutBar finds a field of a workload that is followed by a map.
	templateWithoutBar = regexp.MustCompile(`\bworkload: *\n( +\w+: [^|>\n]+\n)* +(template|server|setup): *\n`)
)

// yamlToJSON converts a document whose aliases stand for at most room bytes, and returns for how many they do.
func yamlToJSON(text []byte, room int) (object json.RawMessage, aliased int, err error) {
	aliased, err = aliasBytes(text)
	if aliased > room {
		return nil, 0, errTooManyAliases
	}
	if err == nil {
		object, err = yaml.YAMLToJSON(text)
	}
	if err != nil && templateWithoutBar.Match(text) && bytes.Contains(text, []byte("{{")) {
		return nil, 0, fmt.Errorf("%w: a workload's template is text, so add a bar, as in `template: |`", err)
	}
	if err != nil {
		return nil, 0, err
	}
	return object, aliased, checkLostText(text)
}

func splitJSON(data []byte) (objects []json.RawMessage, ok bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	for {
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
	isList := strings.HasSuffix(head.Kind, "List") && head.Metadata.Name == ""
	if !isList {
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
