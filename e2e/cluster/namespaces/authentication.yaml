# The API server reads its copy again when that changes, so a test can have it trust a login provider.
apiVersion: apiserver.config.k8s.io/v1
kind: AuthenticationConfiguration
jwt: []
