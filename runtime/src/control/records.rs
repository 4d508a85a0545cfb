//! A change to one of the site's tables, on its way to a node.

use netwright_model::site::Records;
use serde::{Deserialize, Serialize};

use super::{
    Client, ClientError,
    wire::{Request, Response},
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Amendment {
    /// The name of the design whose site this is.
    pub design: String,
    pub before: Records,
    pub after: Records,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Amended {
    Taken,
    /// Or none at all.
    OtherDesign,
    Refused(String),
    /// Some nodes of a split site have taken it. This lists the others, with their reasons.
    Partly(String),
}

impl Client {
    /// Changes one of the site's tables, whether or not the node runs now.
    pub fn amend(&self, amendment: Amendment) -> Result<Amended, ClientError> {
        if let Some(crew) = self.crew()? {
            return Ok(crew.amend(&amendment));
        }
        match self.read(Request::Amend(Box::new(amendment)))? {
            Some(Response::Amended(amended)) => Ok(amended),
            None => Ok(Amended::OtherDesign),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }
}
