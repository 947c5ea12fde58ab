{{- if .Values.certificates.certManager }}
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "quietbench.metadata" (list . "quietbench-self-signed" "server") }}
spec: {selfSigned: {}}
---
# An authority of its own, because whoever it signs for can call the extender.
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "quietbench.metadata" (list . "quietbench-ca" "server") }}
spec:
  secretName: quietbench-ca
  commonName: quietbench-ca
  isCA: true
  duration: 87600h
  privateKey: {rotationPolicy: Never}
  issuerRef: {name: quietbench-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
spec: {ca: {secretName: quietbench-ca}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "quietbench.metadata" (list . "quietbench" "server") }}
spec:
  secretName: quietbench-tls
  dnsNames: [{{ include "quietbench.host" . }}]
  duration: {{ .Values.certificates.lifetime }}
  usages: [digital signature, key encipherment, server auth]
  issuerRef: {name: quietbench}
{{- if eq .Values.scheduler.mode "cluster" }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
{{ include "quietbench.metadata" (list . "quietbench-scheduler" "server") }}
spec:
  secretName: quietbench-scheduler-tls
  commonName: {{ quote .Values.scheduler.identity }}
  duration: {{ .Values.certificates.lifetime }}
  usages: [digital signature, key encipherment, client auth]
  issuerRef: {name: quietbench}
{{- end }}
{{- else }}
# `quietbench certs` fills it in.
apiVersion: v1
kind: Secret
{{ include "quietbench.metadata" (list . "quietbench-tls" "server") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: quietbench-certs}
rules:
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  resourceNames: [quietbench]
  verbs: [get, update]
---
{{ include "quietbench.binding" (list . "quietbench-certs" "quietbench-certs" "quietbench") }}
{{- end }}
