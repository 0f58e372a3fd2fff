apiVersion: v2
name: penstock
description: Stream pipelines on Kubernetes that know what their data means
type: application
version: 0.4.0
appVersion: 0.4.0
kubeVersion: ">=1.30.0-0"
keywords: [streaming, kafka, iot, operator]
