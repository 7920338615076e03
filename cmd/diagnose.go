package cmd

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/stackctl/stackctl/internal/diagnose"
	"github.com/stackctl/stackctl/internal/redact"
	"github.com/stackctl/stackctl/internal/ui"
	"github.com/stackctl/stackctl/kube"
)

// diagnosisLimit bounds each half of a diagnosis: the cluster's state, and the stages' status.
const diagnosisLimit = time.Minute

// diagnosis is what diagnose prints.
type diagnosis struct {
	Archive string           `json:"archive"`
	Causes  []diagnose.Cause `json:"causes"`
}

func (a *app) diagnoseCommand() *cobra.Command {
	var file string
	command := &cobra.Command{
		Use:   "diagnose",
		Short: "Name the likely causes of trouble, and pack the evidence",
		Long: "Write one archive, with secrets masked, of the stages' status, the events, the unready and restarted\n" +
			"pods with their logs, and the state of webhooks and leases. Print the likely causes. It changes nothing.",
		Example: `  stackctl diagnose
  stackctl diagnose --file diagnosis.tar.gz -o json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			if file == "" {
				file = time.Now().Format("stackctl-diagnosis-20060102-150405.tar.gz")
			}
			if err := a.checkWritable(file); err != nil {
				return err
			}
			if err := a.reach(ctx); err != nil {
				return err
			}
			evidence := diagnose.New(a.stack.Redactor)
			a.gather(ctx, evidence)
			found, err := a.saveDiagnosis(ctx, evidence, file)
			if err != nil {
				return err
			}
			return result(a, found, func(found diagnosis) string { return ui.Causes(found.Causes) })
		},
	}
	command.Flags().StringVar(&file, "file", "", "the archive's `file` (default stackctl-diagnosis-TIME.tar.gz)")
	return command
}

// diagnoseRun follows a failed run. One that never got to a cluster leaves only its own events.
func (a *app) diagnoseRun(ctx context.Context, file string) error {
	evidence := diagnose.New(&redact.Redactor{})
	if a.session != nil {
		evidence = diagnose.New(a.stack.Redactor)
		a.gather(ctx, evidence)
	}
	evidence.Run = a.progress.events
	found, err := a.saveDiagnosis(ctx, evidence, file)
	if err == nil && a.progress.started {
		a.say("%s", ui.Causes(found.Causes))
	}
	return err
}

func (a *app) gather(ctx context.Context, evidence *diagnose.Evidence) {
	collecting, cancel := context.WithTimeout(ctx, diagnosisLimit)
	defer cancel()
	evidence.Collect(collecting, a.target.client)

	ctx, cancel = context.WithTimeout(kube.Patience(ctx, firstContact), diagnosisLimit)
	defer cancel()
	session, err := a.target.Read(ctx)
	if err == nil {
		_, inCluster := a.stack.Split(a.stack.Names())
		evidence.Status, err = session.Status(ctx, inCluster)
	}
	evidence.Missed("the stages' status", err)
}

func (a *app) saveDiagnosis(ctx context.Context, evidence *diagnose.Evidence, file string) (diagnosis, error) {
	if ctx.Err() != nil {
		return diagnosis{}, ctx.Err()
	}
	archive, err := evidence.Archive()
	if err == nil {
		err = replaceFile(file, archive, 0o600)
	}
	if err != nil {
		return diagnosis{}, err
	}
	a.say("Wrote %s. Secrets are masked in it; names and addresses are not.", file)
	if len(evidence.Gaps) > 0 {
		a.say("Not everything could be read: its gaps.txt lists what is missing.")
	}
	return diagnosis{Archive: file, Causes: evidence.Causes()}, nil
}
