tests:
  - name: a service that aborts more often than it may is reported once
    given:
      operator-events:
        - {time: 0m, id: "urn:penstock:event:billing:0m", type: "epa:RunStarted", kind: Pipeline, name: billing, reason: Started, message: "", warning: false}
        - {time: 1m, id: "urn:penstock:event:billing:1m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 2m, id: "urn:penstock:event:reports:2m", type: "epa:RunAborted", kind: Pipeline, name: reports, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 3m, id: "urn:penstock:event:billing:3m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 4m, id: "urn:penstock:event:reports:4m", type: "epa:RunAborted", kind: Pipeline, name: reports, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 5m, id: "urn:penstock:event:billing:5m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
    expect:
      alerts:
        - {name: billing, aborts: 2, owner: Accounts, time: 3m}
  - name: a service that the knowledge does not know may abort twice
    given:
      operator-events:
        - {time: 0m, id: "urn:penstock:event:reports:0m", type: "epa:RunAborted", kind: Pipeline, name: reports, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 4m, id: "urn:penstock:event:reports:4m", type: "epa:RunAborted", kind: Pipeline, name: reports, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 8m, id: "urn:penstock:event:reports:8m", type: "epa:RunAborted", kind: Pipeline, name: reports, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
    expect:
      alerts:
        - {name: reports, aborts: 3, owner: null}
  - name: aborts that are far apart are not too many
    given:
      operator-events:
        - {time: 0m, id: "urn:penstock:event:billing:0m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 10m, id: "urn:penstock:event:billing:10m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 20m, id: "urn:penstock:event:billing:20m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
    expect:
      alerts: []
  - name: an event that comes twice counts once
    given:
      operator-events:
        - {time: 1m, id: "urn:penstock:event:billing:1m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
        - {time: 1m, id: "urn:penstock:event:billing:1m", type: "epa:RunAborted", kind: Pipeline, name: billing, reason: Error, message: "", warning: true, stage: copy, exitCode: 137}
    expect:
      alerts: []
