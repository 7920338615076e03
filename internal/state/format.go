package state

import (
	"encoding/json"
	"slices"

	"github.com/stackctl/stackctl/internal/packed"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

func stageRecord() kube.Record { return kube.Record{Kind: "stage", Format: "stackctl.io/stage.v1"} }

// stored is a Stage in format v1, which spells the phase as three flags.
type stored struct {
	Stage
	Ready     bool `json:"ready,omitempty"`
	Installed bool `json:"installed,omitempty"`
	Removed   bool `json:"removed,omitempty"`
}

func encode(stage Stage) ([]byte, error) {
	return packed.Marshal(stored{stage, stage.Phase == Ready, stage.Phase.Installed(), stage.Phase == Removed})
}

func decode(data []byte) (Stage, error) {
	record, err := packed.Unmarshal[stored](data)
	stage := record.Stage
	switch {
	case record.Removed:
		stage.Phase = Removed
	case record.Ready:
		stage.Phase = Ready
	case record.Installed:
		stage.Phase = Changing
	default:
		stage.Phase = Installing
	}
	if !stage.Described {
		markReleases(stage.Steps)
	}
	return stage, err
}

// markReleases tells entries which release they belong to.
func markReleases(steps []Step) {
	for _, step := range steps {
		for i, entry := range step.Inventory {
			if step.Release != "" && !entry.Hook && entry.Defines == nil {
				step.Inventory[i].Release = step.Namespace + "/" + step.Release
			}
		}
	}
}

// gist is a record without what it last saw of its objects and keys, and without the dropped objects,
// which every run looks at again. A change in only those is not worth a write.
func gist(stage Stage) string {
	unseen := func(inventory manifests.Inventory) (entries manifests.Inventory) {
		for _, entry := range inventory {
			bare := manifests.Named(entry.Ref)
			bare.Hash = entry.Hash
			entries = append(entries, bare)
		}
		return entries
	}
	stage.Steps, stage.Dropped, stage.FilledKeys = slices.Clone(stage.Steps), nil, nil
	for i, step := range stage.Steps {
		stage.Steps[i].Inventory = unseen(step.Inventory)
	}
	text, _ := json.Marshal(stage)
	return string(text)
}
