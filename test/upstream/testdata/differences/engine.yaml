- what: CRDs are outside every release.
  why: They are upgraded before their chart, and uninstalling a release cannot delete them with all their objects.
  match:
    - object CustomResourceDefinition * release
- what: ORC has the CRDs of v2.2.0, twelve fewer. `stages.orc.version` selects v2.6.0.
  why: Atmosphere applies the manifests of v2.6.0 with the image of v2.2.0, which serves none of the twelve.
  match:
    - object CustomResourceDefinition /{addressscopes,applicationcredentials,domains,endpoints,groups,keypairs,roles,services,trunks,users,volumes,volumetypes}.openstack.k-orc.cloud missing
