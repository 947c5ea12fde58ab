package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"path"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Restore writes an object straight into etcd, as restoring a backup does. Unlike a
// created object, it keeps its UID, generation, creation time and status. It must have no
// resourceVersion, and must be a custom resource, a Pod or a Job: other kinds may have other keys.
func (c *Cluster) Restore(ctx context.Context, object *unstructured.Unstructured) error {
	kind := object.GroupVersionKind()
	mapping, err := c.Client.RESTMapper().RESTMapping(kind.GroupKind(), kind.Version)
	if err != nil {
		return err
	}
	group := kind.Group
	if group == "batch" {
		// The keys of built-in kinds leave out the group.
		group = ""
	}
	key := path.Join("/registry", group, mapping.Resource.Resource, object.GetNamespace(), object.GetName())
	value, err := object.MarshalJSON()
	if err != nil {
		return err
	}
	if err := c.putInEtcd(ctx, key, value); err != nil {
		return err
	}
	return c.Client.Get(ctx, client.ObjectKeyFromObject(object), object.DeepCopy())
}

func (c *Cluster) putInEtcd(ctx context.Context, key string, value []byte) error {
	body, err := json.Marshal(struct {
		Key   []byte `json:"key"`
		Value []byte `json:"value"`
	}{Key: []byte(key), Value: value})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.etcdURL+"/v3/kv/put", bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("writing %s to etcd: %s", key, response.Status)
	}
	return nil
}
