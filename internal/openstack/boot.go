package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"github.com/stackctl/stackctl/internal/ensure"
)

const (
	// TrialName is the name of the server that Boot starts, and of all that is made for it.
	TrialName = "stackctl-verify"
	// TrialPort is the TCP port that the server's security group admits.
	TrialPort = 22
	// createTimeout bounds a request that an interrupt does not cut short.
	createTimeout = time.Minute
)

// Trial names what a trial server is made of. The image and network belong to the session's project.
type Trial struct {
	Image, Flavor, Network string
	// Direct puts the server on the network itself, with no router or floating IP.
	Direct bool
}

// Guest is a trial server that runs.
type Guest struct {
	ID        string
	Addresses []netip.Addr
	// Routed says that it can have a floating IP.
	Routed bool

	portID, externalID string
}

type server struct {
	ref
	Name   string `json:"name"`
	Status string `json:"status"`
	Task   string `json:"OS-EXT-STS:task_state"`
	Fault  struct {
		Message string `json:"message"`
	} `json:"fault"`
}

func (s server) state() string {
	text := "its status is " + s.Status
	if s.Task != "" {
		text += " (" + s.Task + ")"
	}
	if s.Fault.Message != "" {
		text += ": " + s.Fault.Message
	}
	return text
}

type serverRequest struct {
	Name           string              `json:"name"`
	Image          string              `json:"imageRef"`
	Flavor         string              `json:"flavorRef"`
	Networks       []map[string]string `json:"networks"`
	SecurityGroups []map[string]string `json:"security_groups,omitempty"`
	// ConfigDrive spares the guest a search for the metadata service.
	ConfigDrive bool `json:"config_drive"`
}

// Boot starts a server and waits until it runs. Call RemoveTrial afterwards, whatever happened.
func (c *Cloud) Boot(ctx context.Context, trial Trial) (Guest, error) {
	imageID, imageErr := lookUp(ctx, c, "image "+trial.Image, func(ctx context.Context) ([]image, error) {
		return c.findImages(ctx, trial.Image)
	})
	flavorID, flavorErr := lookUp(ctx, c, "flavor "+trial.Flavor, c.newFlavor(flavor{Name: trial.Flavor}).Find)
	chosen, networkErr := ensure.Converge(ctx, c.progress, ensure.Resource[network]{
		Name: "network " + trial.Network, Find: c.ownNetwork(network{Name: trial.Network}).Find,
	})
	if err := errors.Join(imageErr, flavorErr, networkErr); err != nil {
		return Guest{}, err
	}
	// What a killed run left behind would prove nothing.
	if err := c.RemoveTrial(ctx); err != nil {
		return Guest{}, err
	}
	place, err := c.place(ctx, chosen, trial.Direct)
	if err != nil {
		return Guest{}, err
	}
	request := serverRequest{
		Name: TrialName, Image: imageID, Flavor: flavorID, ConfigDrive: true,
		Networks: []map[string]string{{"uuid": place.networkID}},
	}
	if place.groupID != "" {
		request.SecurityGroups = []map[string]string{{"name": place.groupID}}
	}
	id, err := convergeWhole(ctx, c, ensure.Resource[server]{
		Name: "server " + TrialName,
		Find: c.trialServers,
		Create: func(ctx context.Context) (server, error) {
			return write[server](ctx, c.compute, http.MethodPost, "servers", "server", request)
		},
	})
	if err != nil {
		return Guest{}, err
	}
	if err := c.awaitActive(ctx, id); err != nil {
		return Guest{}, err
	}
	plugged, err := ensure.Converge(ctx, c.progress, ensure.Resource[port]{
		Name: "port of server " + TrialName,
		Find: func(ctx context.Context) ([]port, error) { return c.ports(ctx, url.Values{"device_id": {id}}) },
	})
	guest := Guest{ID: id, Routed: place.externalID != "", portID: plugged.ID, externalID: place.externalID}
	for _, fixed := range plugged.FixedIPs {
		guest.Addresses = append(guest.Addresses, fixed.Address)
	}
	return guest, err
}

func (c *Cloud) awaitActive(ctx context.Context, id string) error {
	return ensure.Retry(ctx, c.progress, "server "+TrialName, func() error {
		have, err := read[server](ctx, c.compute, "servers/"+id, "server")
		switch {
		case err != nil || have.Status == "ACTIVE":
			return err
		case have.Status == "ERROR":
			return fmt.Errorf("failed to start: %s", have.Fault.Message)
		default:
			return ensure.Transient(errors.New(have.state()))
		}
	})
}

// Console returns what a guest has printed so far.
func (c *Cloud) Console(ctx context.Context, guest Guest) (string, error) {
	return act[string](ctx, c.compute, http.MethodPost, "servers/"+guest.ID+"/action", "output",
		map[string]struct{}{"os-getConsoleOutput": {}})
}

// lookUp returns the ID of something that must exist.
func lookUp[T identified](
	ctx context.Context, c *Cloud, name string, find func(context.Context) ([]T, error),
) (string, error) {
	return converge(ctx, c, ensure.Resource[T]{Name: name, Find: find})
}

// convergeWhole sees a creation through an interrupt. Otherwise the thing could appear after the clean-up has looked.
func convergeWhole[T identified](ctx context.Context, c *Cloud, resource ensure.Resource[T]) (string, error) {
	create := resource.Create
	resource.Create = func(ctx context.Context) (T, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), createTimeout)
		defer cancel()
		return create(ctx)
	}
	return converge(ctx, c, resource)
}

func (c *Cloud) trialServers(ctx context.Context) ([]server, error) {
	// Nova matches names loosely.
	similar, err := read[[]server](ctx, c.compute, "servers/detail?name="+TrialName, "servers")
	return ensure.Keep(similar, func(s server) bool { return s.Name == TrialName }), err
}
