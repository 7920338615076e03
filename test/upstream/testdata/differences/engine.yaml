- what: CRDs are outside every release.
  why: They are upgraded before their chart, and uninstalling a release cannot delete them with all their objects.
  match:
    - object CustomResourceDefinition * release
