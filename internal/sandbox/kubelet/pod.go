package kubelet

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/stackctl/stackctl/internal/sandbox/pace"
	"github.com/stackctl/stackctl/internal/sandbox/world"
)

const (
	workRetry = 200 * time.Millisecond
	// A crash loop backs off faster than a real one, but as fast at every pace.
	firstBackOff, lastBackOff = 500 * time.Millisecond, 30 * time.Second
)

// pod plays the life of one pod. Every method's only error is its context's.
type pod struct {
	kubelets *Kubelets
	world    *world.World
	node     *node
	object   *corev1.Pod
	address  string

	status corev1.PodStatus
	// unpublished fires when the status has differed from the API server's for long enough to be worth a write.
	unpublished <-chan time.Time
	// warning is sent as an event with the next status.
	warning   *obstacle
	readiness atomic.Pointer[Readiness]

	mu   sync.Mutex
	logs map[string][]string
}

func (p *pod) run(ctx context.Context) error {
	if err := p.overcome(ctx, p.firstContainer(), p.setUpObstacle); err != nil {
		return err
	}
	if err := p.spend(ctx, pace.PodSetUp); err != nil {
		return err
	}
	p.status.PodIP = p.address
	for i := range p.object.Spec.InitContainers {
		if err := p.runInitContainer(ctx, &p.object.Spec.InitContainers[i], &p.status.InitContainerStatuses[i]); err != nil {
			return err
		}
	}
	for i := range p.object.Spec.Containers {
		if err := p.startContainer(ctx, &p.object.Spec.Containers[i], &p.status.ContainerStatuses[i]); err != nil {
			return err
		}
	}
	p.status.Phase = corev1.PodRunning
	if err := p.crash(ctx); err != nil || p.status.Phase == corev1.PodFailed {
		return err
	}
	if err := p.work(ctx); err != nil {
		return err
	}
	if p.isServer() {
		return p.serve(ctx)
	}
	if err := p.await(ctx, func(v *world.View) bool { return !p.held(v) }); err != nil {
		return err
	}
	return p.finish(ctx, corev1.PodSucceeded, 0)
}

func (p *pod) isServer() bool { return p.object.Spec.RestartPolicy == corev1.RestartPolicyAlways }

func (p *pod) runInitContainer(ctx context.Context, container *corev1.Container, status *corev1.ContainerStatus) error {
	if err := p.startContainer(ctx, container, status); err != nil {
		return err
	}
	if err := p.spend(ctx, pace.InitContainer); err != nil {
		return err
	}
	if container.RestartPolicy == nil {
		p.set(status, exited(status, 0))
	}
	status.Ready = true
	return nil
}

func (p *pod) startContainer(ctx context.Context, container *corev1.Container, status *corev1.ContainerStatus) error {
	if err := p.pull(ctx, container, status); err != nil {
		return err
	}
	if err := p.overcome(ctx, status, func(v *world.View) *obstacle { return p.envObstacle(v, container) }); err != nil {
		return err
	}
	p.set(status, running())
	p.log(container.Name, "simulated container started")
	return p.resolveDependencies(ctx, container)
}

// crash plays the failures that the pod's annotations ask for.
func (p *pod) crash(ctx context.Context) error {
	message, forever := p.object.Annotations[world.Fail]
	crashes, _ := strconv.Atoi(p.object.Annotations[world.Crashes])
	status := &p.status.ContainerStatuses[0]
	for backOff := firstBackOff; forever || int(status.RestartCount) < crashes; backOff = min(2*backOff, lastBackOff) {
		p.log(status.Name, cmp.Or(message, "simulated crash"))
		if p.object.Spec.RestartPolicy == corev1.RestartPolicyNever {
			return p.finish(ctx, corev1.PodFailed, 1)
		}
		status.LastTerminationState = exited(status, 1)
		crashLoop := &obstacle{
			"CrashLoopBackOff", "BackOff",
			"back-off " + backOff.String() + " restarting failed container=" + status.Name + " pod=" + p.object.Name,
		}
		if err := p.backOff(ctx, status, crashLoop, backOff); err != nil {
			return err
		}
		status.RestartCount++
		p.set(status, running())
	}
	return nil
}

// work takes the program's time, and then does what the program does.
func (p *pod) work(ctx context.Context) error {
	extra, _ := time.ParseDuration(p.object.Annotations[world.RunFor])
	if err := p.sleep(ctx, extra+p.workTime()); err != nil {
		return err
	}
	for {
		err := p.kubelets.options.Work(ctx, p.object)
		if err == nil {
			return nil
		}
		p.log(p.object.Spec.Containers[0].Name, err.Error())
		if err := p.sleep(ctx, workRetry); err != nil {
			return err
		}
	}
}

func (p *pod) workTime() time.Duration {
	program := world.Program(p.object)
	if !p.isServer() {
		return p.world.Pace.OfJob(pace.Job(program))
	}
	var slowest time.Duration
	for i := range p.object.Spec.Containers {
		slowest = max(slowest, pace.UntilReady(&p.object.Spec.Containers[i], pace.Boot(program)))
	}
	return p.world.Pace.Of(slowest)
}

// held says whether the pod's annotation names a ConfigMap that does not exist yet.
func (p *pod) held(v *world.View) bool {
	current := cmp.Or(p.world.Pods.Current(v, p.object), p.object)
	name := current.Annotations[world.Hold]
	return name != "" && p.world.ConfigMaps.Get(v, p.object.Namespace, name) == nil
}

// serve keeps the pod ready whenever it is not held.
func (p *pod) serve(ctx context.Context) error {
	for {
		if err := p.await(ctx, func(v *world.View) bool { return !p.held(v) }); err != nil {
			return err
		}
		lasts, end := context.WithCancel(ctx)
		p.readiness.Store(&Readiness{Pod: p.object, Since: time.Now(), Lasts: lasts})
		if p.publishReady(ctx, true) == nil {
			_ = p.await(ctx, p.held)
		}
		end()
		if err := p.publishReady(ctx, false); err != nil {
			return err
		}
	}
}

// terminate stops a deleted pod. Only the Job controller cares how it ended.
func (p *pod) terminate(ctx context.Context) error {
	if p.status.Phase == corev1.PodSucceeded || p.status.Phase == corev1.PodFailed {
		return nil
	}
	if err := world.Sleep(ctx, p.world.Pace.Of(pace.Termination)); err != nil || p.isServer() {
		return err
	}
	return p.finish(ctx, corev1.PodFailed, 143)
}
