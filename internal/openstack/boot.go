package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/stackctl/stackctl/internal/ensure"
)

const (
	// TrialName is the name of the server that Boot starts.
	TrialName = "stackctl-verify"
	// cleanUpTimeout bounds the deletion, which also follows an interrupt.
	cleanUpTimeout = 2 * time.Minute
)

// Trial names what a trial server is made of. The image and network belong to the session's project.
type Trial struct{ Image, Flavor, Network string }

type server struct {
	ref
	Name   string `json:"name"`
	Status string `json:"status"`
	Fault  struct {
		Message string `json:"message"`
	} `json:"fault"`
}

type serverRequest struct {
	Name     string              `json:"name"`
	Image    string              `json:"imageRef"`
	Flavor   string              `json:"flavorRef"`
	Networks []map[string]string `json:"networks"`
}

// Boot starts a server, waits until it runs, and deletes it whatever happened.
func (c *Cloud) Boot(ctx context.Context, trial Trial) (err error) {
	request, err := c.resolve(ctx, trial)
	if err != nil {
		return err
	}
	// One that a killed run left behind would prove nothing.
	if err := c.deleteTrials(ctx); err != nil {
		return err
	}
	defer func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
		defer cancel()
		err = errors.Join(err, c.deleteTrials(ctx))
	}()
	id, err := converge(ctx, c, ensure.Resource[server]{
		Name: "server " + TrialName,
		Find: c.trials,
		Create: func(ctx context.Context) (server, error) {
			return write[server](ctx, c.compute, http.MethodPost, "servers", "server", request)
		},
	})
	if err != nil {
		return err
	}
	return ensure.Retry(ctx, c.progress, "server "+TrialName, func() error {
		have, err := read[server](ctx, c.compute, "servers/"+id, "server")
		switch {
		case err != nil || have.Status == "ACTIVE":
			return err
		case have.Status == "ERROR":
			return fmt.Errorf("failed to start: %s", have.Fault.Message)
		default:
			return ensure.Transient(fmt.Errorf("its status is %s", have.Status))
		}
	})
}

func (c *Cloud) resolve(ctx context.Context, trial Trial) (serverRequest, error) {
	imageID, imageErr := lookUp(ctx, c, "image "+trial.Image, func(ctx context.Context) ([]image, error) {
		return c.findImages(ctx, trial.Image)
	})
	flavorID, flavorErr := lookUp(ctx, c, "flavor "+trial.Flavor, c.newFlavor(flavor{Name: trial.Flavor}).Find)
	networkID, networkErr := lookUp(ctx, c, "network "+trial.Network, c.ownNetwork(network{Name: trial.Network}).Find)
	request := serverRequest{TrialName, imageID, flavorID, []map[string]string{{"uuid": networkID}}}
	return request, errors.Join(imageErr, flavorErr, networkErr)
}

// lookUp returns the ID of something that must exist.
func lookUp[T identified](ctx context.Context, c *Cloud, name string, find func(context.Context) ([]T, error)) (string, error) {
	return converge(ctx, c, ensure.Resource[T]{Name: name, Find: find})
}

func (c *Cloud) trials(ctx context.Context) ([]server, error) {
	// Nova matches names loosely.
	similar, err := read[[]server](ctx, c.compute, "servers?"+url.Values{"name": {TrialName}}.Encode(), "servers")
	return ensure.Keep(similar, func(s server) bool { return s.Name == TrialName }), err
}

func (c *Cloud) deleteTrials(ctx context.Context) error {
	asked := map[string]bool{}
	return ensure.Retry(ctx, c.progress, "deletion of server "+TrialName, func() error {
		found, err := c.trials(ctx)
		if err != nil || len(found) == 0 {
			return err
		}
		for _, s := range ensure.Keep(found, func(s server) bool { return !asked[s.ID] }) {
			if err := remove(ctx, c.compute, "servers/"+s.ID); err != nil {
				return err
			}
			asked[s.ID] = true
		}
		return ensure.Transient(errors.New("it is still there"))
	})
}
