# Makes an event or a dead letter of each record, as `kcat -J` prints it.
$graph[0].steps[0] as $step
| . as $record
| try {
    event: (
      .payload | fromjson as $sent
      | $step.inputs[0].fields
      | map({(.name): (
          if $sent[.name] == null and (.optional | not) then error("`\(.name)` is missing") else $sent[.name] end
        )})
      | add
      | .headroom = (.[$step.with.level] | if . == null then null else $step.with.limit - tonumber end)
    )
  } catch {
    letter: {
      version: 1, reason: "undecodable", step: $step.name, message: .[:1000], original: $record.payload[:100000],
      source: ($record | {topic, partition, offset})
    }
  }
