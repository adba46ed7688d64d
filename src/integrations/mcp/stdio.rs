//! Standard input and output as a transport on which every request gets an answer.
//!
//! rmcp's own passes over a line that it cannot parse, and gives up on the calls under way soon after the input ends.

use std::collections::HashSet;
use std::io::{self, BufRead, Read, Write};

use rmcp::model::{
    ClientJsonRpcMessage, ClientNotification, JsonRpcMessage, RequestId, ServerJsonRpcMessage,
};
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer};
use serde::de::{Deserializer, IgnoredAny, MapAccess, Visitor};
use tokio::sync::mpsc;

use crate::base::limits::REQUEST_BYTES;
use crate::base::{json, text};

pub struct Stdio {
    incoming: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    unanswered: HashSet<RequestId>,
}

impl Stdio {
    pub fn open() -> Self {
        let (sender, incoming) = mpsc::unbounded_channel();
        std::thread::spawn(move || read_messages(&sender));
        Self {
            incoming,
            unanswered: HashSet::new(),
        }
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        if let Some(id) = id {
            self.unanswered.remove(id);
        }
        std::future::ready(write(&message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let message = self.incoming.recv().await;
        match &message {
            Some(JsonRpcMessage::Request(request)) => {
                _ = self.unanswered.insert(request.id.clone())
            }
            Some(JsonRpcMessage::Notification(note)) => {
                if let ClientNotification::CancelledNotification(cancelled) = &note.notification
                    && let Some(id) = &cancelled.params.request_id
                {
                    self.unanswered.remove(id);
                }
            }
            // The service asks again after each answer that it sends.
            None if !self.unanswered.is_empty() => std::future::pending().await,
            _ => {}
        }
        message
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(message: &ServerJsonRpcMessage) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    io::stdout().lock().write_all(line.as_bytes())
}

fn read_messages(sender: &mpsc::UnboundedSender<ClientJsonRpcMessage>) -> io::Result<()> {
    let mut input = io::stdin().lock();
    loop {
        let mut bytes = Vec::new();
        if input
            .by_ref()
            .take(REQUEST_BYTES as u64)
            .read_until(b'\n', &mut bytes)?
            == 0
        {
            return Ok(());
        }
        let is_cut = bytes.len() == REQUEST_BYTES && !bytes.ends_with(b"\n");
        let decoded = text::decode(&bytes);
        let line = json::without_lone_surrogates(decoded.trim());
        let fault = match serde_json::from_str(&line) {
            _ if line.is_empty() => continue,
            _ if is_cut => {
                input.skip_until(b'\n')?;
                ErrorData::invalid_request(
                    format!("the request is over the limit of {REQUEST_BYTES} bytes"),
                    None,
                )
            }
            // A request that fits no method's shape would pass for a notification.
            Ok(JsonRpcMessage::Notification(_)) if id_of(&line).is_some() => {
                ErrorData::invalid_request("the request is not valid", None)
            }
            Ok(message) => {
                _ = sender.send(message);
                continue;
            }
            // A notification is never answered.
            Err(cause) if cause.is_data() && line.starts_with('{') && id_of(&line).is_none() => {
                continue;
            }
            Err(cause) if cause.is_data() => ErrorData::invalid_request(cause.to_string(), None),
            Err(cause) => ErrorData::parse_error(cause.to_string(), None),
        };
        write(&JsonRpcMessage::error(fault, id_of(&line)))?;
    }
}

/// The id of a request, if it stands before whatever is wrong with the line.
fn id_of(line: &str) -> Option<RequestId> {
    struct Finder<'f>(&'f mut Option<RequestId>);

    impl<'de> Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("a request")
        }

        fn visit_map<M: MapAccess<'de>>(self, mut members: M) -> Result<(), M::Error> {
            while let Some(key) = members.next_key::<String>()? {
                match key.as_str() {
                    "id" => *self.0 = members.next_value()?,
                    _ => _ = members.next_value::<IgnoredAny>()?,
                }
            }
            Ok(())
        }
    }

    let mut id = None;
    _ = serde_json::Deserializer::from_str(line).deserialize_map(Finder(&mut id));
    id
}
