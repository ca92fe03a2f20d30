apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- ../../default
- discovery.yaml
patches:
- patch: |-
    apiVersion: v1
    kind: Namespace
    metadata:
      name: mcremediation
      labels:
        openshift.io/cluster-monitoring: "true"
