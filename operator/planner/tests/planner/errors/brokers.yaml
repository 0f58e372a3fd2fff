addresses:
  more:
    - {apiVersion: penstock.dev/v1alpha1, kind: Broker, metadata: {name: a}, spec: {protocol: mqtt, address: "plant:port"}}
    - {apiVersion: penstock.dev/v1alpha1, kind: Broker, metadata: {name: b}, spec: {protocol: mqtt, address: "me:word@plant:1883"}}
a_password_in_place_of_its_secret:
  more:
    - apiVersion: penstock.dev/v1alpha1
      kind: Broker
      metadata: {name: a}
      spec: {protocol: mqtt, address: plant, credentials: {username: {name: login, key: user}, password: hunter2}}
