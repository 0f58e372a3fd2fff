-- Argo CD's health of any Penstock resource, which it passes as `obj`. Argo CD offers no string library.
local status = obj.status or {}
local conditions = {}
for _, condition in ipairs(status.conditions or {}) do
  conditions[condition.type] = condition
end

local function is(name, value)
  return conditions[name] ~= nil and conditions[name].status == value
end

local function verdict(health, name)
  return { status = health, message = conditions[name].reason .. ": " .. (conditions[name].message or "") }
end

if status.observedGeneration ~= obj.metadata.generation or conditions.Ready == nil then
  return { status = "Progressing", message = "Waiting for the operator" }
elseif conditions.Ready.reason == "Suspended" then
  return verdict("Suspended", "Ready")
elseif is("Stalled", "True") then
  return verdict("Degraded", "Ready")
elseif not is("Ready", "True") then
  return verdict("Progressing", "Ready")
elseif is("Healthy", "False") then
  return verdict("Degraded", "Healthy")
end
return verdict("Healthy", "Ready")
