package kinds

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/quietbench/quietbench/internal/cli/manifest"
)

const downloadTimeout = 2 * time.Minute

// readManifests returns the objects of files and URLs. Namespaces and CRDs come first, since the others need them.
func readManifests(ctx context.Context, sources []string) ([]*unstructured.Unstructured, error) {
	var first, rest []*unstructured.Unstructured
	for _, source := range sources {
		documents, err := readSource(ctx, source)
		if err != nil {
			return nil, err
		}
		for _, document := range documents {
			object, err := document.Unstructured()
			if err != nil {
				return nil, err
			}
			if document.Kind == "Namespace" || document.Kind == "CustomResourceDefinition" {
				first = append(first, object)
			} else {
				rest = append(rest, object)
			}
		}
	}
	return append(first, rest...), nil
}

func readSource(ctx context.Context, source string) ([]manifest.Document, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	body, err := open(ctx, source)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	documents, _, err := manifest.Read(body, source)
	return documents, err
}

func open(ctx context.Context, source string) (io.ReadCloser, error) {
	if !strings.HasPrefix(source, "https://") && !strings.HasPrefix(source, "http://") {
		return os.Open(source)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, source, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		response.Body.Close()
		return nil, fmt.Errorf("%s: %s", source, response.Status)
	}
	return response.Body, nil
}
