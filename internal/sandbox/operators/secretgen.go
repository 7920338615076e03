package operators

import (
	"cmp"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/hex"
	"encoding/pem"
	"fmt"
	"regexp"

	"golang.org/x/crypto/ssh"
	corev1 "k8s.io/api/core/v1"
)

// template is secretgen's description of a Secret, with $(name) for what is generated or read.
type template struct {
	Type             corev1.SecretType
	StringData, Data map[string]string
}

func password(s *subject) (fields, error) {
	length := max(0, int(s.count("spec.length", 40)))
	return s.generated(map[string]string{"value": hex.EncodeToString(random(length))[:length]}, template{
		Type: corev1.SecretTypeBasicAuth, StringData: map[string]string{corev1.BasicAuthPasswordKey: "$(value)"},
	})
}

func sshKey(s *subject) (fields, error) {
	key := ed25519.NewKeyFromSeed(random(ed25519.SeedSize))
	private, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, err
	}
	public, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		return nil, err
	}
	keyPair := map[string]string{
		"privateKey":    string(pem.EncodeToMemory(private)),
		"authorizedKey": string(ssh.MarshalAuthorizedKey(public)),
	}
	return s.generated(keyPair, template{
		Type: corev1.SecretTypeSSHAuth,
		StringData: map[string]string{
			corev1.SSHAuthPrivateKey: "$(privateKey)",
			"ssh-authorizedkey":      "$(authorizedKey)",
		},
	})
}

// generated stores values once, in the shape that the subject asks for or else in the usual one.
func (s *subject) generated(values map[string]string, usual template) (fields, error) {
	asked := decode[template](s.Unstructured, "spec.secretTemplate")
	if len(asked.StringData) > 0 {
		usual.StringData = asked.StringData
	}
	data, err := expand(usual.StringData, values)
	if err != nil {
		return s.reconciled(err), nil
	}
	return s.reconciled(nil), s.keepSecret(s.owned(s.GetName()), cmp.Or(asked.Type, usual.Type), data)
}

// secretTemplate understands inputs that are Secrets, and paths of the form .input.data.key.
func secretTemplate(s *subject) (fields, error) {
	values := map[string]string{}
	for _, input := range decode[[]struct {
		Name string
		Ref  struct{ Name string }
	}](s.Unstructured, "spec.inputResources") {
		secret := s.secret(input.Ref.Name)
		if secret == nil {
			notFound := fmt.Errorf("cannot fetch input resource %s: secrets %q not found", input.Name, input.Ref.Name)
			return s.reconciled(notFound), nil
		}
		for key, value := range secret.Data {
			values["."+input.Name+".data."+key] = base64.StdEncoding.EncodeToString(value)
		}
	}
	asked := decode[template](s.Unstructured, "spec.template")
	data, err := asked.fill(values)
	if err != nil {
		return s.reconciled(err), nil
	}
	secret := &corev1.Secret{ObjectMeta: s.owned(s.GetName()), Type: asked.Type, StringData: data}
	return s.reconciled(nil), s.putSecret(secret)
}

func (t template) fill(values map[string]string) (map[string]string, error) {
	data, err := expand(t.StringData, values)
	if err != nil {
		return nil, err
	}
	encoded, err := expand(t.Data, values)
	for key, text := range encoded {
		value, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return nil, fmt.Errorf("decode %s: %w", key, err)
		}
		data[key] = string(value)
	}
	return data, err
}

func expand(texts, values map[string]string) (expanded map[string]string, err error) {
	variable := regexp.MustCompile(`\$\([^)]*\)`)
	expanded = map[string]string{}
	for key, text := range texts {
		expanded[key] = variable.ReplaceAllStringFunc(text, func(match string) string {
			value, found := values[match[2:len(match)-1]]
			if !found {
				err = fmt.Errorf("%s is not found", match)
			}
			return value
		})
	}
	return expanded, err
}

func (s *subject) reconciled(problem error) fields {
	condition := fields{"type": "ReconcileSucceeded", "status": "True"}
	if problem != nil {
		condition = fields{"type": "ReconcileFailed", "status": "True", "message": problem.Error()}
	}
	return s.observed(fields{"conditions": []any{condition}})
}
