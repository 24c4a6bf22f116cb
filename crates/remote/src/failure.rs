//! A failed request as a message, with a remedy and without secrets.
//!
//! The library's own text has the request's URL, which may be signed, and the reply's body, in which
//! a store may repeat a token. So only a status, a code or the innermost cause is taken from it.

use std::error::Error as _;
use std::io::ErrorKind;

use curvefold_base::{Error, Kind, Message, Setting, message};

use crate::url::Provider;

pub type Failure = object_store::Error;

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
}

/// What a client knows that helps to explain its failures.
pub struct Explainer {
    pub provider: Provider,
    pub access: Access,
    pub is_anonymous: bool,
    pub secrets: Vec<String>,
}

fn variables(provider: Provider) -> &'static str {
    match provider {
        Provider::S3 => "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
        Provider::Gcs => "GOOGLE_APPLICATION_CREDENTIALS",
        Provider::Azure => "AZURE_STORAGE_ACCOUNT_NAME and its _ACCOUNT_KEY or _SAS_TOKEN",
        Provider::Web => "the URL's signature, which may have expired",
    }
}

pub fn no_credentials(provider: Provider) -> Message {
    let variables = variables(provider);
    message!(
        "no credentials were found; set {variables}, or to read a public bucket pass ",
        Setting::ANONYMOUS
    )
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// That of the reply, if there was one.
pub fn status(failure: &Failure) -> Option<u16> {
    between(&failure.to_string(), "status code: ", " ")?.parse().ok()
}

pub fn lacks_bucket(failure: &Failure) -> bool {
    matches!(code(&failure.to_string()), Some("NoSuchBucket" | "ContainerNotFound"))
}

fn code(text: &str) -> Option<&str> {
    between(text, "<Code>", "</Code>").filter(|code| code.bytes().all(|c| c.is_ascii_alphabetic()))
}

impl Explainer {
    pub fn explain(&self, failure: &Failure) -> Error {
        let (text, status) = (failure.to_string(), status(failure));
        let reply =
            code(&text).map(str::to_owned).or(status.map(|status| format!("HTTP {status}")));
        let region = between(&text, "<Region>", "</Region>").unwrap_or("the bucket's region");
        let (kind, message) = match (reply.as_deref(), status) {
            _ if lacks_bucket(failure) => (
                ErrorKind::NotFound,
                message!("there is no such bucket; check its name, or create it"),
            ),
            (reply, _)
                if self.provider == Provider::S3
                    && (text.contains("redirect without LOCATION")
                        || reply.is_some_and(|code| WRONG_REGION.contains(&code))) =>
            {
                let remedy = message!("set AWS_REGION to {region}");
                (ErrorKind::Other, message!("the bucket is in another region; ", remedy))
            }
            (Some(reply), Some(401 | 403)) => (ErrorKind::PermissionDenied, self.denied(reply)),
            (Some(reply @ ("ExpiredToken" | "InvalidToken")), _) => {
                (ErrorKind::PermissionDenied, self.denied(reply))
            }
            (_, Some(404)) => (ErrorKind::NotFound, message!("it does not exist; check the URL")),
            (_, status)
                if status == Some(501) || matches!(failure, Failure::NotImplemented { .. }) =>
            {
                let need =
                    "such as the conditional writes that keep one writer from overwriting another";
                (
                    ErrorKind::Unsupported,
                    message!("the store lacks something that is needed, {need}"),
                )
            }
            _ if text.contains("Content-Length Header missing") => (
                ErrorKind::Unsupported,
                message!("the server does not say how large it is; download it first"),
            ),
            _ if text.contains("empty path segment") => (
                ErrorKind::InvalidData,
                message!("a key below it has // in it; rename that object"),
            ),
            (Some(reply), Some(429 | 500..)) => {
                (ErrorKind::Other, message!("the server kept failing ({reply}); try again later"))
            }
            (Some(reply), _) => (ErrorKind::Other, message!("the server refused ({reply})")),
            (None, _) if is_in_transport(failure) => {
                let (cause, remedy) =
                    (self.innermost(failure), "check the network and the endpoint");
                (
                    ErrorKind::ConnectionAborted,
                    message!("the connection failed ({cause}); {remedy}"),
                )
            }
            (None, _) => (ErrorKind::Other, message!(self.innermost(failure))),
        };
        Error::new(Kind::Io(kind, None), message)
    }

    fn denied(&self, reply: &str) -> Message {
        let variables = variables(self.provider);
        let remedy = match (self.provider, self.access) {
            (Provider::Web, _) => message!("check {variables}"),
            _ if self.is_anonymous => message!("it is not public, so sign in with {variables}"),
            (_, Access::Write) => message!("check {variables}, and the right to write there"),
            (_, Access::Read) => {
                message!("check {variables}, or for a public bucket pass ", Setting::ANONYMOUS)
            }
        };
        message!("access was denied ({reply}); ", remedy)
    }

    fn innermost(&self, failure: &Failure) -> String {
        let cause = causes(failure).last().map_or_else(|| failure.to_string(), ToString::to_string);
        let hide = |text: String, secret: &String| text.replace(secret, "***");
        let cause = self.secrets.iter().filter(|secret| secret.len() > 3).fold(cause, hide);
        let words = cause.split_whitespace().map(|word| word.split('?').next().unwrap_or(word));
        format!("{:.300}", Vec::from_iter(words).join(" "))
    }
}

const WRONG_REGION: [&str; 3] =
    ["AuthorizationHeaderMalformed", "IllegalLocationConstraintException", "PermanentRedirect"];

fn causes(failure: &Failure) -> impl Iterator<Item = &(dyn std::error::Error + 'static)> {
    std::iter::successors(failure.source(), |&cause| cause.source())
}

fn is_in_transport(failure: &Failure) -> bool {
    causes(failure).any(|cause| cause.is::<object_store::client::HttpError>())
}
