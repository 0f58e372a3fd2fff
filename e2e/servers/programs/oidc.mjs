// A certified OpenID provider, at which anybody may log in under any name. Its arguments are one JSON object.
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { createRequire } from "node:module";

const { modules, host, port, certificate, key, client, lifetime } = JSON.parse(process.argv[2]);
const { default: Provider } = await import(createRequire(modules).resolve("oidc-provider"));

const provider = new Provider(`https://${host}:${port}`, {
  clients: [{ ...client, grant_types: ["authorization_code", "refresh_token"] }],
  features: { devInteractions: { enabled: false } },
  findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub }) }),
  issueRefreshToken: () => true,
  rotateRefreshToken: true,
  pkce: { required: () => true },
  ttl: { IdToken: lifetime },
});
provider.on("grant.success", ({ oidc, body }) => console.log("granted", oidc.params.grant_type, JSON.stringify(body)));

async function interact(request, response) {
  const { params } = await provider.interactionDetails(request, response);
  const accountId = new URL(request.url, provider.issuer).searchParams.get("user");
  if (!accountId) {
    response.setHeader("content-type", "text/html");
    return response.end("<form><label>User <input name=user></label><button>Sign in</button></form>");
  }
  const grant = new provider.Grant({ accountId, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  await provider.interactionFinished(request, response, { login: { accountId }, consent: { grantId: await grant.save() } });
}

const serve = provider.callback();
const tls = { cert: readFileSync(certificate), key: readFileSync(key) };
createServer(tls, (request, response) =>
  (request.url.startsWith("/interaction/") ? interact : serve)(request, response),
).listen(port, host);
