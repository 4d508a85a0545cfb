//! What nodes say to each other through the broker: JSON, with the field names of FIPA ACL.

use std::collections::BTreeMap;

use netwright_model::{
    design::Performative,
    program::{CrossingId, Digest},
    value::Value,
};
use serde::{Deserialize, Serialize};

use crate::{
    bundle::{Bundle, Joint, JointId},
    engine::Letter,
};

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Envelope {
    performative: String,
    pub sender: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    receiver: Option<String>,
    pub content: Content,
    ontology: Digest,
    conversation_id: JointId,
    #[serde(skip_serializing_if = "Option::is_none")]
    reply_with: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    in_reply_to: Option<u64>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Content {
    Message {
        link: CrossingId,
        number: u64,
        name: String,
        fields: BTreeMap<String, Value>,
    },
    Receipt {
        link: CrossingId,
        taken: u64,
    },
    /// From a node, to all the others.
    Presence {
        deployment: JointId,
        has_reconnected: bool,
    },
}

/// Each run has topics of its own, so nodes of different versions never hear each other.
pub fn mail_topic(joint: &Joint, node: &str) -> String {
    format!("netwright/{}/to/{node}", joint.run)
}

pub fn presence_topic(joint: &Joint) -> String {
    format!("netwright/{}/presence", joint.run)
}

/// What a node publishes here during a trial comes back to it.
pub fn echo_topic(joint: &Joint, node: &str) -> String {
    format!("netwright/{}/echo/{node}", joint.run)
}

impl Envelope {
    fn new(
        bundle: &Bundle,
        joint: &Joint,
        performative: Performative,
        sender: &str,
        content: Content,
    ) -> Self {
        Self {
            performative: performative.word().to_owned(),
            sender: sender.to_owned(),
            receiver: None,
            content,
            ontology: bundle.digest.clone(),
            conversation_id: joint.run,
            reply_with: None,
            in_reply_to: None,
        }
    }

    pub fn presence(bundle: &Bundle, joint: &Joint, has_reconnected: bool) -> Self {
        let content = Content::Presence { deployment: joint.deployment, has_reconnected };
        Self::new(
            bundle,
            joint,
            Performative::Inform,
            bundle.program.node_name().unwrap_or_default(),
            content,
        )
    }

    fn ends(bundle: &Bundle, link: CrossingId) -> [&str; 2] {
        let crossing = &bundle.program.crossings()[link.index()];
        [crossing.from, crossing.to].map(|end| &bundle.program.agents[end.index()].name[..])
    }

    pub fn message(bundle: &Bundle, joint: &Joint, link: CrossingId, letter: &Letter) -> Self {
        let ([from, to], kind) =
            (Self::ends(bundle, link), &bundle.program.crossings()[link.index()].kinds[letter.kind]);
        let fields = kind.fields.iter().map(|(name, _)| name.clone()).zip(letter.fields.clone()).collect();
        let content = Content::Message { link, number: letter.number, name: kind.name.clone(), fields };
        Self {
            receiver: Some(to.to_owned()),
            reply_with: letter.reply_with,
            in_reply_to: letter.in_reply_to,
            ..Self::new(bundle, joint, kind.performative, from, content)
        }
    }

    pub fn receipt(bundle: &Bundle, joint: &Joint, link: CrossingId, taken: u64) -> Self {
        let ([from, to], content) = (Self::ends(bundle, link), Content::Receipt { link, taken });
        Self {
            receiver: Some(from.to_owned()),
            ..Self::new(bundle, joint, Performative::Confirm, to, content)
        }
    }

    pub fn is_for(&self, bundle: &Bundle) -> bool {
        self.ontology == bundle.digest
            && bundle.joint.as_ref().is_some_and(|it| it.run == self.conversation_id)
    }

    /// `None` unless it is a message that the program has.
    pub fn letter(&self, bundle: &Bundle) -> Option<(CrossingId, Letter)> {
        let Content::Message { link, number, ref name, ref fields } = self.content else { return None };
        let mut kinds = bundle.program.crossings().get(link.index())?.kinds.iter().enumerate();
        let (kind, declared) = kinds.find(|(_, kind)| kind.name == *name)?;
        let fields =
            declared.fields.iter().map(|(name, _)| fields.get(name).cloned()).collect::<Option<_>>()?;
        Some((
            link,
            Letter { number, kind, fields, reply_with: self.reply_with, in_reply_to: self.in_reply_to },
        ))
    }

    pub fn to_json(&self) -> Vec<u8> {
        // Its only map has texts for keys.
        serde_json::to_vec(self).unwrap_or_default()
    }
}
