addresses:
  more:
    - {apiVersion: penstock.dev/v1alpha1, kind: Broker, metadata: {name: a}, spec: {protocol: mqtt, address: "plant:port"}}
    - {apiVersion: penstock.dev/v1alpha1, kind: Broker, metadata: {name: b}, spec: {protocol: mqtt, address: "me:word@plant:1883"}}
