//! Wall time and peak memory of whole processes, whose output is thrown away.

use std::io::{self, Write};
use std::net::TcpListener;
use std::ops::Div;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use xtask::process::{self, Finish};
use xtask::{files, isolated};

/// The task that measures a command from inside a namespace, so that making the namespace is not counted.
pub const STOPWATCH: &str = "stopwatch";

/// Each ratio is one of medians, and is measured this many times over.
const RUNS: usize = 5;
/// A run goes on, round after round, until it has taken this long.
const RUN: Duration = Duration::from_millis(1200);
/// In each round a contender is run again and again for this long, and at least once. Beside a slow one it gets a
/// tenth of that one's last turn, or its few samples would all come from the moments after a long load.
const TURN: Duration = Duration::from_millis(150);

#[derive(Clone, Copy)]
struct Sample {
    seconds: f64,
    megabytes: f64,
}

/// One figure for each run.
#[derive(Clone, Copy)]
pub struct Figures([f64; RUNS]);

impl Div for Figures {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        Self(std::array::from_fn(|run| self.0[run] / other.0[run]))
    }
}

impl Div<f64> for Figures {
    type Output = Self;

    fn div(self, divisor: f64) -> Self {
        Self(self.0.map(|figure| figure / divisor))
    }
}

impl Figures {
    fn median(self) -> f64 {
        crate::median(self.0.to_vec())
    }
}

/// A contender's medians.
pub struct Medians {
    pub seconds: Figures,
    pub megabytes: Figures,
}

pub struct Contender {
    label: String,
    command: Command,
    /// The highest exit status of a good run.
    tolerated: i32,
    isolated: bool,
}

impl Contender {
    pub fn new(program: &Path, args: &[&str], dir: &Path) -> Self {
        let mut command = process::command(program);
        command.args(args).current_dir(dir);
        Self { label: label(program, args, dir), command, tolerated: 0, isolated: false }
    }

    /// Reads every file of configuration and finds nothing.
    pub fn grep(dir: &Path) -> Self {
        let kinds = ["--include=*.hcl", "--include=*.tf", "--include=*.tfvars", "--exclude-dir=.git"];
        let mut grep = Self::new(Path::new("grep"), &["-rc", "zzzz", "."], dir).may_exit_1();
        grep.command.args(kinds);
        grep
    }

    /// `terragrunt` or `tofu`, where it can reach nothing but the stopwatch's server.
    pub fn real_tool(program: &str, args: &[&str], dir: &Path) -> Result<Self> {
        let mut command = isolated::command(&isolated::real_tools()?, std::env::current_exe()?)?;
        command.args([STOPWATCH, program]).args(args).current_dir(dir);
        // The tree is shared with the other contenders and must stay as it is.
        command.env("TG_DOWNLOAD_DIR", files::cache()?.join("terragrunt-downloads")).env("TG_LOG_LEVEL", "error");
        Ok(Self { label: label(Path::new(program), args, dir), command, tolerated: 0, isolated: true })
    }

    pub fn may_exit_1(self) -> Self {
        Self { tolerated: 1, ..self }
    }

    fn sample(&mut self) -> Result<Sample> {
        if !self.isolated {
            return measure(&mut self.command, self.tolerated);
        }
        let printed = self.command.read()?;
        let (seconds, megabytes) = printed.trim().split_once(' ').context("the stopwatch printed no figures")?;
        Ok(Sample { seconds: seconds.parse()?, megabytes: megabytes.parse()? })
    }
}

fn label(program: &Path, args: &[&str], dir: &Path) -> String {
    let trees = files::cache().unwrap_or_default().join("trees/");
    let label =
        format!("{} {} (in {})", program.file_name().unwrap_or_default().display(), args.join(" "), dir.display());
    label.replace(&*trees.to_string_lossy(), "")
}

/// Prints and gives each contender's medians. They take turns, so that a busy spell of the machine meets them all.
pub fn race<const N: usize>(mut contenders: [Contender; N]) -> Result<[Medians; N]> {
    let mut samples = [const { [const { Vec::new() }; RUNS] }; N];
    let mut turns = [Duration::ZERO; N];
    for run in 0..RUNS {
        let run_start = Instant::now();
        while run_start.elapsed() < RUN {
            for (index, (contender, samples)) in contenders.iter_mut().zip(&mut samples).enumerate() {
                let (start, turn) = (Instant::now(), turns.iter().fold(TURN, |turn, other| turn.max(*other / 10)));
                while start.elapsed() < turn {
                    samples[run].push(contender.sample().with_context(|| contender.label.clone())?);
                }
                turns[index] = start.elapsed();
            }
        }
    }
    Ok(std::array::from_fn(|index| {
        let (runs, label) = (&samples[index], &contenders[index].label);
        let medians = |figure: fn(&Sample) -> f64| {
            Figures(runs.each_ref().map(|samples| crate::median(samples.iter().map(figure).collect())))
        };
        let (seconds, megabytes) = (medians(|sample| sample.seconds), medians(|sample| sample.megabytes));
        let count: usize = runs.iter().map(Vec::len).sum();
        println!("{:>11.2} ms {:>7.1} MB {count:>5} samples  {label}", seconds.median() * 1000.0, megabytes.median());
        Medians { seconds, megabytes }
    }))
}

pub enum Goal {
    AtMost(f64),
    AtLeast(f64),
    None,
}

/// Prints the median and range of the runs beside their goal. A miss is no error, since a busy machine can cause one.
pub fn report(what: &str, figures: Figures, goal: Goal) {
    let (median, verdict) = (figures.median(), |met| if met { "met" } else { "MISSED" });
    let goal = match goal {
        Goal::AtMost(most) => format!(" (at most {most}: {})", verdict(median <= most)),
        Goal::AtLeast(least) => format!(" (at least {least}: {})", verdict(median >= least)),
        Goal::None => String::new(),
    };
    let [lowest, highest] = [f64::min, f64::max].map(|pick| figures.0.into_iter().fold(median, pick));
    println!("{what}: {median:.2}, from {lowest:.2} to {highest:.2}{goal}");
}

pub fn stopwatch(command: &[&str]) -> Result<()> {
    let [program, args @ ..] = command else { bail!("the stopwatch needs a command") };
    let server = refusing_server()?;
    let endpoints = ["AWS_ENDPOINT_URL", "HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &server));
    let Sample { seconds, megabytes } = measure(Command::new(program).args(args).envs(endpoints), 0)?;
    println!("{seconds} {megabytes}");
    Ok(())
}

/// Starts the server that stands in for every cloud, and gives its URL.
fn refusing_server() -> Result<String> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}", listener.local_addr()?);
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            // Closing with the request unread would reset the connection, which clients retry.
            let refusal = stream.write_all(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\nConnection: close\r\n\r\n");
            _ = refusal.and_then(|()| io::copy(&mut stream, &mut io::sink()));
        }
    });
    Ok(url)
}

#[cfg(target_os = "linux")]
fn measure(command: &mut Command, tolerated: i32) -> Result<Sample> {
    let start = Instant::now();
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).spawn()?.id().try_into()?;
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and `wait4` writes only to the two places that it is given.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        ensure!(libc::wait4(child, &mut status, 0, &mut usage) == child, std::io::Error::last_os_error());
        usage
    };
    let seconds = start.elapsed().as_secs_f64();
    let status: std::process::ExitStatus = std::os::unix::process::ExitStatusExt::from_raw(status);
    ensure!(status.code().is_some_and(|code| code <= tolerated), "it ended with {status}");
    Ok(Sample { seconds, megabytes: usage.ru_maxrss as f64 * 1024.0 / 1e6 })
}

#[cfg(not(target_os = "linux"))]
fn measure(_: &mut Command, _: i32) -> Result<Sample> {
    bail!("processes are measured on Linux only")
}
