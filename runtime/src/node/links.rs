//! Each person's link. The store alone has them, apart from any bundle, so no deployment or rollback
//! brings one back.

use std::collections::BTreeMap;

use netwright_model::{problem::nearest, site::Site, words::did_you_mean};

use super::{
    journal::Journal,
    store::{Store, StoreError, Update},
};
use crate::{
    bundle::Bundle,
    control::{Level, Link, LinkRequest, wire::Response},
    page::Token,
};

/// By person.
pub type Links = BTreeMap<String, Token>;

pub(super) fn attend(
    store: &mut Store,
    journal: &mut Journal,
    bundle: Option<&Bundle>,
    request: &LinkRequest,
) -> Result<Response, StoreError> {
    let (LinkRequest::Show(name) | LinkRequest::Revoke(name)) = request;
    let refuse = |reason| Ok(Response::Refused(reason));
    let Some(bundle) = bundle.filter(|it| it.site.person(name).is_some()) else {
        return refuse(unknown(bundle.map(|it| &it.site), name));
    };
    let mut links = store.links().clone();
    let (response, deed) = match (request, bundle.page()) {
        (LinkRequest::Revoke(_), _) => {
            (Response::LinkRevoked(links.remove(name).is_some()), "revokes the link of")
        }
        (LinkRequest::Show(_), None) => {
            return refuse("the page is off in the deployed site: turn it on, and deploy".to_owned());
        }
        (LinkRequest::Show(_), Some(page)) => match links.get(name).copied().map_or_else(Token::new, Ok) {
            Ok(token) => {
                links.insert(name.clone(), token);
                (Response::Link(Link(token.link(&page.address()))), "makes a link for")
            }
            Err(error) => return refuse(format!("the system gives no random numbers: {error}")),
        },
    };
    if links != *store.links() {
        store.write(Update { links: Some(links), ..Update::default() })?;
        journal.note(Level::Info, "operator", format!("{deed} {name}"));
    }
    Ok(response)
}

/// The same for a node that is not running.
pub(super) fn attend_in(store: &mut Store, request: &LinkRequest) -> Result<Response, StoreError> {
    let (bundle, mut journal) = (store.run()?.map(|(it, _)| it), Journal::new(store.log()?, Vec::new()));
    let response = attend(store, &mut journal, bundle.as_ref(), request)?;
    if journal.has_unsaved() {
        store.write(Update { unsaved: journal.take_unsaved(), ..Update::default() })?;
    }
    Ok(response)
}

fn unknown(site: Option<&Site>, name: &str) -> String {
    let names = site.iter().flat_map(|site| &site.persons).map(|person| &person.name[..]);
    format!("the deployed site has no person `{name}`{}", did_you_mean(nearest(name, names)))
}
