//! The server that stands in for every API and proxy. It hands out a dummy token and refuses all else.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::thread;

use anyhow::{Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;

pub const TOKEN_PATH: &str = "/token";
pub const DUMMY_UUID: &str = "00000000-0000-0000-0000-000000000001";

/// Starts the server and gives its URL. Fails where a provider could reach anything else.
pub fn start() -> Result<String> {
    ensure!(is_isolated()?, "providers are run only in a network of loopback alone");
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            thread::spawn(move || answer(&stream));
        }
    });
    Ok(url)
}

fn is_isolated() -> Result<bool> {
    // The first table has a heading and leaves loopback out. The second is absent where IPv6 is off.
    let routes = xtask::files::read(Path::new("/proc/self/net/route"))?;
    let routes6 = std::fs::read_to_string("/proc/self/net/ipv6_route").unwrap_or_default();
    Ok(routes.lines().count() <= 1 && routes6.lines().all(|route| route.ends_with(" lo")))
}

fn answer(mut stream: &TcpStream) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let target = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let (status, body) = if target.starts_with(TOKEN_PATH) {
        ("200 OK", token())
    } else if head.iter().any(|line| line.starts_with("X-Amz-Target: DynamoDB")) {
        // A table looks itself up while it plans, and goes on only if it is found or certainly absent.
        ("400 Bad Request", json!({ "__type": "ResourceNotFoundException" }).to_string())
    } else if head.iter().any(|line| line.ends_with(".ValidateStateMachineDefinition")) {
        ("200 OK", json!({ "result": "OK", "diagnostics": [] }).to_string())
    } else {
        ("403 Forbidden", "{}".to_owned())
    };
    let headers = format!("Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close", body.len());
    write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}")?;
    // Closing with the request unread would reset the connection, which clients retry.
    io::copy(&mut reader, &mut io::sink()).map(drop)
}

/// An unsigned token, from which azurerm reads who it is.
fn token() -> String {
    let claims = json!({ "oid": DUMMY_UUID, "tid": DUMMY_UUID, "appid": DUMMY_UUID }).to_string();
    let token = format!("e30.{}.dummy", URL_SAFE_NO_PAD.encode(claims));
    json!({ "access_token": token, "token_type": "Bearer", "expires_in": "86400" }).to_string()
}
