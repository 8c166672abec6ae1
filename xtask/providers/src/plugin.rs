//! A provider's process, and calls to it over gRPC.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use h2::RecvStream;
use h2::client::SendRequest;
use prost::Message;
use prost::bytes::Bytes;
use tokio::net::UnixStream;
use tokio::runtime::Runtime;

/// The constant by which a provider knows that a tool started it.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
/// A gRPC message follows a flag for compression and four bytes of length.
const FRAME_HEADER: usize = 5;
/// Long, so that a busy machine changes no answer.
const PATIENCE: Duration = Duration::from_secs(150);

#[derive(Clone, Copy)]
pub enum Method {
    Schema,
    Configure,
    Validate,
    Plan,
}

pub struct Plugin {
    process: Process,
    runtime: Runtime,
    sender: SendRequest<Bytes>,
    protocol: String,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Plugin {
    pub fn start(binary: &Path, env: &[(String, String)]) -> Result<Self> {
        let mut command = Command::new(binary);
        command.env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE).env("PLUGIN_PROTOCOL_VERSIONS", "5,6");
        command.envs(env.iter().cloned()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut process = Process(command.spawn().with_context(|| format!("cannot start {}", binary.display()))?);

        let mut greeting = String::new();
        BufReader::new(process.0.stdout.as_mut().context("no output")?).read_line(&mut greeting)?;
        let ["1", protocol @ ("5" | "6"), "unix", socket, "grpc", ..] =
            greeting.trim().split('|').collect::<Vec<_>>()[..]
        else {
            bail!("{} is not a provider of protocol 5 or 6: it printed {greeting:?}", binary.display());
        };

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let sender = runtime.block_on(connect(socket))?;
        Ok(Self { process, runtime, sender, protocol: protocol.to_owned() })
    }

    pub fn id(&self) -> u32 {
        self.process.0.id()
    }

    /// The encoded response. After an error the provider is of no more use.
    pub fn call(&mut self, method: Method, request: &impl Message) -> Result<Bytes> {
        let name = match (method, self.protocol.as_str()) {
            (Method::Schema, "5") => "GetSchema",
            (Method::Schema, _) => "GetProviderSchema",
            (Method::Configure, "5") => "Configure",
            (Method::Configure, _) => "ConfigureProvider",
            (Method::Validate, "5") => "ValidateResourceTypeConfig",
            (Method::Validate, _) => "ValidateResourceConfig",
            (Method::Plan, _) => "PlanResourceChange",
        };
        let path = format!("tfplugin{}.Provider/{name}", self.protocol);
        let exchange = async { receive(send(self.sender.clone(), &path, request).await?).await };
        let response = self.runtime.block_on(async { tokio::time::timeout(PATIENCE, exchange).await });
        let response = response.with_context(|| format!("{name} took too long"))??;
        ensure!(response.len() >= FRAME_HEADER, "the provider refused {name}");
        Ok(Bytes::from(response).slice(FRAME_HEADER..))
    }
}

async fn connect(socket: &str) -> Result<SendRequest<Bytes>> {
    let stream = UnixStream::connect(socket).await?;
    std::fs::remove_file(socket)?;
    let (sender, connection) = h2::client::handshake(stream).await?;
    tokio::spawn(connection);
    // A provider stalls once it has printed more than a pipe holds, unless someone reads this stream.
    let printed = sender.clone();
    tokio::spawn(async move { receive(send(printed, "plugin.GRPCStdio/StreamStdio", &()).await?).await });
    Ok(sender)
}

async fn send(sender: SendRequest<Bytes>, path: &str, message: &impl Message) -> Result<RecvStream> {
    let request = http::Request::post(format!("http://localhost/{path}"));
    let request = request.header("content-type", "application/grpc").header("te", "trailers").body(())?;
    let mut frame = vec![0];
    frame.extend(u32::try_from(message.encoded_len())?.to_be_bytes());
    message.encode(&mut frame)?;
    let (response, mut body) = sender.ready().await?.send_request(request, false)?;
    body.send_data(frame.into(), true)?;
    Ok(response.await?.into_body())
}

async fn receive(mut body: RecvStream) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some(chunk) = body.data().await.transpose()? {
        body.flow_control().release_capacity(chunk.len())?;
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes)
}
