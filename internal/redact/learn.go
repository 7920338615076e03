package redact

import (
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/stackctl/stackctl/config"
	"github.com/stackctl/stackctl/internal/redact/pattern"
	"github.com/stackctl/stackctl/kube"
	"github.com/stackctl/stackctl/manifests"
)

// AddConfig makes known the config's secrets, those in its chart values, and the credentials in its URLs.
func (r *Redactor) AddConfig(cfg *config.Stack) { r.addTyped("", reflect.ValueOf(cfg)) }

func (r *Redactor) addTyped(key string, value reflect.Value) {
	switch value.Kind() {
	case reflect.String:
		if value.Type() == reflect.TypeFor[config.Secret]() {
			r.Add(value.String())
		}
		r.addDeclared(key, value.String())
	case reflect.Pointer, reflect.Interface:
		r.addTyped(key, value.Elem())
	case reflect.Struct:
		for i := range value.NumField() {
			r.addTyped("", value.Field(i))
		}
	case reflect.Slice:
		for i := range value.Len() {
			r.addTyped(key, value.Index(i))
		}
	case reflect.Map:
		if value.Type() == reflect.TypeFor[config.Values]() && value.CanInterface() {
			r.AddValues(value.Interface())
			return
		}
		for name, inner := range value.Seq2() {
			r.addTyped(name.String(), inner)
		}
	}
}

// AddObject makes known what the user wrote into an object: all of it if the stage is their own, or else what the
// stage's patches touch. It needs every object, built-in ones too, to tell names from secrets.
func (r *Redactor) AddObject(object *unstructured.Unstructured, own bool, patches []config.Patch) {
	r.addNames(object.GetName(), object.GetNamespace())
	if !own && len(patches) == 0 {
		return
	}
	ref := kube.RefOf(object)
	switch {
	case ref.Is("Secret"):
		for key, text := range manifests.Texts(object) {
			r.addNames(key)
			patched := slices.ContainsFunc(patches, func(p config.Patch) bool { return strings.Contains(p.Patch, key) })
			switch {
			case own, patched && !isOpenStackFile(ref.Name, key, text):
				r.AddEntry(key, text)
			case patched:
				r.addTheirEntry(key, text)
			}
		}
	case !ref.Is("CustomResourceDefinition"):
		r.AddValues(object.Object)
	}
}

// AddSecret makes known a Secret that was found in the cluster, whoever made it.
func (r *Redactor) AddSecret(secret corev1.Secret) {
	r.addNames(secret.Name, secret.Namespace)
	for key, data := range secret.Data {
		r.addTheirEntry(key, string(data))
	}
}

// AddPod makes known the secrets that a pod's spec spells out.
func (r *Redactor) AddPod(spec corev1.PodSpec) {
	r.addNames(slices.Collect(maps.Keys(kube.SecretNames(spec)))...)
	for _, container := range slices.Concat(spec.InitContainers, spec.Containers) {
		for _, variable := range container.Env {
			r.addDeclared(variable.Name, variable.Value)
		}
		r.addDeclared("", strings.Join(slices.Concat(container.Command, container.Args), " "))
	}
}

// AddValues makes known the secrets in chart values or an object: what a key, a variable or a flag names as one, and
// what has the shape of one.
func (r *Redactor) AddValues(values any) {
	rewrite(values, field{}, func(at field, text string) string {
		if !at.isKey {
			r.addDeclared(at.name, text)
		}
		return text
	})
}

// addDeclared learns from text that is not secret as a whole, unless its name says so.
func (r *Redactor) addDeclared(name, text string) {
	r.addNamed(name, text)
	for _, span := range pattern.Shapes(text) {
		r.addCredential(text[span.Start:span.End])
	}
	if !strings.ContainsAny(text, "=: ") {
		return
	}
	for _, span := range pattern.Assigned(text) {
		// In a script, what follows "token =" may be code.
		value, _, _ := strings.Cut(text[span.Start:span.End], ";")
		if !strings.ContainsAny(value, "([`") {
			r.addProbable(value)
		}
	}
}

func (r *Redactor) addNamed(name, value string) {
	value = strings.TrimSpace(value)
	switch {
	case len(value) < shortest, value == name, !pattern.SecretName(name), pattern.Placeholder(value):
	case pattern.ReferenceName(name):
		r.add(value, probable)
	default:
		r.add(value, certain)
	}
}

// addCredential also learns the password that a URL's escapes stand for.
func (r *Redactor) addCredential(value string) {
	if pattern.Placeholder(value) {
		return
	}
	plain, _ := url.PathUnescape(value)
	r.add(value, probable)
	r.add(plain, probable)
}

func (r *Redactor) addProbable(value string) {
	switch {
	case pattern.Ordinary(value):
	case pattern.Word(value), pattern.Number(value):
		r.add(value, possible)
	default:
		r.add(value, probable)
	}
}
