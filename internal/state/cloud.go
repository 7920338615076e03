package state

import (
	"context"
	"fmt"
	"strconv"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/stackctl/stackctl/kube"
)

const cloudName = "record"

func cloudRecord() kube.Record { return kube.Record{Kind: "cloud", Format: "stackctl.io/cloud.v1"} }

// Cloud is what the cluster remembers of the cloud as a whole.
type Cloud struct {
	Exists bool
	Domain string
	// Imported says that the secrets of what was there before stackctl are in the store.
	Imported bool
}

// LoadCloud reads the cloud's record, which may not exist.
func LoadCloud(ctx context.Context, client *kube.Client) (Cloud, error) {
	name := cloudRecord().Ref(cloudName).Name
	secret, err := client.Core.CoreV1().Secrets(kube.Namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return Cloud{}, nil
	} else if err != nil {
		return Cloud{}, fmt.Errorf("read the cloud's record: %w", err)
	}
	cloud := Cloud{
		Exists: true, Domain: string(secret.Data["domain"]), Imported: string(secret.Data["imported"]) == "true",
	}
	return cloud, cloudRecord().Check(secret)
}

// Become stores another state, if it is one.
func (c *Cloud) Become(ctx context.Context, client *kube.Client, wanted Cloud) error {
	if wanted == *c {
		return nil
	}
	data := map[string][]byte{"domain": []byte(wanted.Domain), "imported": strconv.AppendBool(nil, wanted.Imported)}
	var err error
	if wanted.Exists {
		err = client.PutSecret(ctx, cloudRecord().Secret(cloudName, data), c.Exists)
	} else {
		err = client.Delete(ctx, cloudRecord().Ref(cloudName), "")
	}
	if err == nil {
		*c = wanted
	}
	return err
}
