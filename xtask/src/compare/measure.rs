//! Wall time and peak memory of whole processes, whose output is thrown away.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use xtask::process::{self, Finish};
use xtask::{files, isolated};

/// The task that measures a command from inside a namespace, so that making the namespace is not counted.
pub const STOPWATCH: &str = "stopwatch";

/// A race goes on until it has had this many rounds, and has taken this long.
const ROUNDS: usize = 3;
const RACE: Duration = Duration::from_secs(12);
/// In each round a contender is run again and again for this long, and at least once. Beside a slow one it gets a
/// quarter of that one's last turn, or its few samples would all come from the moments after a long load.
const TURN: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct Sample {
    pub seconds: f64,
    pub megabytes: f64,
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

    /// Reads every file and finds nothing.
    pub fn grep(dir: &Path) -> Self {
        Self::new(Path::new("grep"), &["-rc", "zzzz", "."], dir).may_exit_1()
    }

    pub fn terragrunt(args: &[&str], dir: &Path) -> Result<Self> {
        let mut command = isolated::command(&isolated::real_tools()?, std::env::current_exe()?)?;
        command.args([STOPWATCH, "terragrunt"]).args(args).current_dir(dir);
        // The tree is shared with the other contenders and must stay as it is.
        command.env("TG_DOWNLOAD_DIR", files::cache()?.join("terragrunt-downloads")).env("TG_LOG_LEVEL", "error");
        Ok(Self { label: label(Path::new("terragrunt"), args, dir), command, tolerated: 0, isolated: true })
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
pub fn race<const N: usize>(mut contenders: [Contender; N]) -> Result<[Sample; N]> {
    let mut samples = [const { Vec::new() }; N];
    let (mut rounds, race_start, mut turns) = (0, Instant::now(), [Duration::ZERO; N]);
    while rounds < ROUNDS || race_start.elapsed() < RACE {
        rounds += 1;
        for (index, (contender, samples)) in contenders.iter_mut().zip(&mut samples).enumerate() {
            let (start, turn) = (Instant::now(), turns.iter().fold(TURN, |turn, other| turn.max(*other / 4)));
            while start.elapsed() < turn {
                samples.push(contender.sample().with_context(|| contender.label.clone())?);
            }
            turns[index] = start.elapsed();
        }
    }
    Ok(std::array::from_fn(|index| {
        let (samples, label) = (&samples[index], &contenders[index].label);
        let (seconds, megabytes) = samples.iter().map(|sample| (sample.seconds, sample.megabytes)).unzip();
        let (seconds, megabytes) = (crate::median(seconds), crate::median(megabytes));
        println!("{:>11.2} ms {megabytes:>7.1} MB {:>5} runs  {label}", seconds * 1000.0, samples.len());
        Sample { seconds, megabytes }
    }))
}

pub enum Goal {
    AtMost(f64),
    AtLeast(f64),
    None,
}

/// Prints a figure beside its goal. A miss is no error, since a busy machine can cause one.
pub fn report(what: &str, figure: f64, goal: Goal) {
    let verdict = |met| if met { "met" } else { "MISSED" };
    match goal {
        Goal::AtMost(most) => println!("{what}: {figure:.2} (at most {most}: {})", verdict(figure <= most)),
        Goal::AtLeast(least) => println!("{what}: {figure:.2} (at least {least}: {})", verdict(figure >= least)),
        Goal::None => println!("{what}: {figure:.2}"),
    }
}

pub fn stopwatch(command: &[&str]) -> Result<()> {
    let [program, args @ ..] = command else { bail!("the stopwatch needs a command") };
    let Sample { seconds, megabytes } = measure(Command::new(program).args(args), 0)?;
    println!("{seconds} {megabytes}");
    Ok(())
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
