{{- /* As templates they are upgraded, which those in crds/ are not. Uninstalling keeps them, and so the results. */}}
{{- range $path, $_ := .Files.Glob "files/crds/*.yaml" }}
{{ $.Files.Get $path | replace "\n  annotations:\n" "\n  annotations:\n    helm.sh/resource-policy: keep\n" }}
{{- end }}
