//! Asks the API server who the user is, and what they may do.

use anyhow::{Context, Result};
use k8s_openapi::api::{
    authentication::v1::SelfSubjectReview,
    authorization::v1::{ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec},
};
use kube::{Api, api::PostParams};
use penstock_model::resources::{GROUP, Kind};

use super::Cluster;

/// One question to Kubernetes' RBAC.
#[derive(Clone, Debug)]
pub struct Right(ResourceAttributes);

impl Right {
    /// On a resource of Kubernetes' own, such as `pods`.
    pub fn core(verb: &str, resource: &str) -> Self {
        Self(ResourceAttributes { verb: Some(verb.into()), resource: Some(resource.into()), ..Default::default() })
    }

    pub fn to(verb: &str, kind: Kind) -> Self {
        let Self(attributes) = Self::core(verb, &format!("{}s", kind.name().to_lowercase()));
        let namespace = (kind == Kind::ClusterPipelineElement).then(String::new);
        Self(ResourceAttributes { group: Some(GROUP.into()), namespace, ..attributes })
    }

    pub fn part(self, subresource: &str) -> Self {
        Self(ResourceAttributes { subresource: Some(subresource.into()), ..self.0 })
    }

    pub fn named(self, name: &str) -> Self {
        Self(ResourceAttributes { name: Some(name.into()), ..self.0 })
    }
}

impl Cluster {
    pub async fn user(&self) -> Result<String> {
        let api = Api::<SelfSubjectReview>::all(self.client.clone());
        let review = self.ask(api.create(&PostParams::default(), &SelfSubjectReview::default())).await?;
        review.status.and_then(|status| status.user_info?.username).context("the cluster does not name the user")
    }

    pub async fn may(&self, Right(mut attributes): Right) -> Result<bool> {
        attributes.namespace.get_or_insert_with(|| self.namespace.clone());
        let spec = SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), ..Default::default() };
        let review = SelfSubjectAccessReview { spec, ..Default::default() };
        let api = Api::<SelfSubjectAccessReview>::all(self.client.clone());
        Ok(self.ask(api.create(&PostParams::default(), &review)).await?.status.is_some_and(|status| status.allowed))
    }

    /// A WebSocket takes `get`, and newer API servers ask for `create` too.
    pub async fn may_forward_ports(&self) -> Result<bool> {
        let may = |verb| self.may(Right::core(verb, "pods").part("portforward"));
        let (get, create) = tokio::try_join!(may("get"), may("create"))?;
        Ok(get && create)
    }
}
