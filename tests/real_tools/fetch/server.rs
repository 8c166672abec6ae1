//! An HTTP server on loopback, which serves git through `git http-backend` and all else from a table.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;

use gruntle_tests::Tree;

#[derive(Clone)]
pub enum Reply {
    Body(Vec<u8>),
    /// A status and one header.
    Header(u16, String),
    /// Sends the start of a longer body, and then nothing until the client has gone.
    Stall,
}

pub struct Server {
    /// With its port.
    pub host: String,
    /// What is served below `/git/`.
    pub repositories: Tree,
    /// Required below `/v1/`.
    token: &'static str,
    replies: Mutex<HashMap<String, Reply>>,
    /// Each request's path and `Authorization`.
    pub requests: Mutex<Vec<(String, String)>>,
}

impl Server {
    pub fn start(token: &'static str) -> Arc<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (host, (replies, requests)) = (listener.local_addr().unwrap().to_string(), Default::default());
        let server = Arc::new(Self { host, repositories: Tree::empty(), token, replies, requests });
        let shared = Arc::downgrade(&server);
        thread::spawn(move || {
            for (stream, server) in listener.incoming().flatten().map_while(|it| Some((it, shared.upgrade()?))) {
                thread::spawn(move || server.answer(&stream));
            }
        });
        server
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.host)
    }

    pub fn reply(&self, path: &str, reply: Reply) {
        self.replies.lock().unwrap().insert(path.to_owned(), reply);
    }

    pub fn count(&self, part_of_path: &str) -> usize {
        self.requests.lock().unwrap().iter().filter(|(path, _)| path.contains(part_of_path)).count()
    }

    fn answer(&self, mut stream: &TcpStream) -> io::Result<()> {
        let mut reader = BufReader::new(stream);
        let head: Vec<String> = (&mut reader).lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
        let header =
            |name: &str| head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or("");
        let [method, target, _] = head[0].split(' ').collect::<Vec<_>>()[..] else { panic!("{head:?}") };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        self.requests.lock().unwrap().push((path.to_owned(), header("Authorization").to_owned()));
        let start = |status: u16| format!("HTTP/1.1 {status} Status\r\nConnection: close\r\n");

        if let Some(path) = path.strip_prefix("/git") {
            let mut body = vec![0; header("Content-Length").parse().unwrap_or(0)];
            reader.read_exact(&mut body)?;
            let mut backend = Command::new("git");
            backend.arg("http-backend").env("GIT_PROJECT_ROOT", self.repositories.path()).envs([
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("GIT_PROTOCOL", header("Git-Protocol")),
                ("CONTENT_TYPE", header("Content-Type")),
                ("PATH_INFO", path),
                ("QUERY_STRING", query),
                ("REQUEST_METHOD", method),
            ]);
            let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
            backend.stdin.take().unwrap().write_all(&body)?;
            let printed = backend.wait_with_output()?.stdout;
            let status = if printed.starts_with(b"Status: 404") { 404 } else { 200 };
            return stream.write_all(&[start(status).as_bytes(), &printed].concat());
        }
        let reply = self.replies.lock().unwrap().get(path).cloned();
        match reply {
            _ if path.starts_with("/v1/") && header("Authorization") != format!("Bearer {}", self.token) => {
                write!(stream, "{}\r\n", start(401))
            }
            None => write!(stream, "{}\r\n", start(404)),
            Some(Reply::Body(body)) => stream.write_all(&[start(200).as_bytes(), b"\r\n", &body].concat()),
            Some(Reply::Header(status, header)) => write!(stream, "{}{header}\r\n\r\n", start(status)),
            Some(Reply::Stall) => {
                write!(stream, "{}Content-Length: 100000\r\n\r\nPK", start(200))?;
                reader.read(&mut [0]).map(drop)
            }
        }
    }
}
