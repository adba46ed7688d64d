//! `opcore mcp`: the gate and the queries as tools, over standard input and output.

mod arguments;
mod catalog;
mod stdio;
mod tools;

use std::path::PathBuf;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Mutex;

use crate::base::error::{Error, IssueCode, Result};
use crate::render::Page;

const INSTRUCTIONS: &str = "Call sense after editing, or with `changes` before editing. Call callers, impact or tests to see what a \
    change touches. A node is `path` or `path#Qualified.name`. A status of incomplete is never a pass.";

/// One call already uses every core, so more at once would only take more memory. Calls wait in the order that they came.
static TURN: Mutex<()> = Mutex::const_new(());

#[derive(Clone)]
pub struct Server {
    pub repository: PathBuf,
    pub cache_root: Option<PathBuf>,
    /// Answers are brief unless a call asks otherwise.
    pub is_brief: bool,
}

impl Server {
    /// Serves until the client hangs up.
    pub fn run(self) -> Result<()> {
        let failed = |cause: &dyn std::fmt::Display| {
            Error::new(
                IssueCode::BadRequest,
                format!("the MCP session failed: {cause}"),
                "start `opcore mcp` from an MCP client, as a stdio server",
            )
        };
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_time()
            .build()
            .map_err(|cause| failed(&cause))?;
        let outcome = runtime.block_on(async {
            match self.serve(stdio::Stdio::open()).await {
                Ok(session) => session
                    .waiting()
                    .await
                    .map(drop)
                    .map_err(|cause| failed(&cause)),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(cause) => Err(failed(&cause)),
            }
        });
        // A call that was cancelled while it ran is not waited for.
        runtime.shutdown_background();
        outcome
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new(
                env!("CARGO_PKG_NAME"),
                env!("CARGO_PKG_VERSION"),
            ))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(catalog::list(
            self.is_brief,
        )))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let names = catalog::names();
        if !names.contains(&request.name) {
            let message = format!(
                "there is no tool `{}`; the tools are {}",
                request.name,
                names.join(", ")
            );
            return Err(ErrorData::invalid_params(message, None));
        }
        let turn = context.ct.run_until_cancelled(TURN.lock()).await;
        let Some(turn) = turn.filter(|_| !context.ct.is_cancelled()) else {
            return Err(ErrorData::internal_error("the call was cancelled", None));
        };
        let server = self.clone();
        let call = move || {
            let _turn = turn;
            tools::call(
                &server,
                &request.name,
                request.arguments.unwrap_or_default(),
            )
        };
        let result = match tokio::task::spawn_blocking(call)
            .await
            .map_err(|cause| ErrorData::internal_error(cause.to_string(), None))?
        {
            Ok(tools::Answer {
                report,
                text,
                is_error,
            }) => {
                let mut result = if is_error {
                    CallToolResult::structured_error(report)
                } else {
                    CallToolResult::structured(report)
                };
                if let Some(text) = text {
                    result.content = vec![ContentBlock::text(text)];
                }
                result
            }
            Err(error) => CallToolResult::error(vec![ContentBlock::text(
                Page::of_error(&error).plain_text(),
            )]),
        };
        Ok(CallToolResponse::Complete(result))
    }
}
