//! A unit evaluated again under a trace, as far as a question about it needs.

use super::Provenance;
use super::resources::{self, Found};
use crate::diagnostic::{Anchor, Fault, Result, bail, codes, did_you_mean, fault};
use crate::state;
use crate::syntax::{self, ExprKind, Step, StepKind};
use crate::terragrunt::{Mocks, conceal_credentials};
use crate::tree::{Deployment, Session, Unit};
use crate::value::{Key, Marks, Masking, Value, ValuePath};
use crate::world::{Run, Trace};

pub(crate) struct Subject {
    trace: Trace,
    /// An object that holds the first name of `path`.
    whole: Value,
    path: ValuePath,
    /// The unit's Terragrunt configuration, if its credentials are to be concealed.
    config: Option<Value>,
}

impl Subject {
    /// Faults in the unit's module are reported on `run`, if `written` leads there.
    pub fn trace(
        run: &mut Run,
        session: &Session,
        unit: &Unit,
        written: Option<&str>,
        masking: Masking,
    ) -> Result<Self> {
        let mut path = parse_path(run, written.unwrap_or("inputs"), unit)?;
        let root = match path.0.first() {
            Some(Key::Name(name)) => name.to_string(),
            _ => String::new(),
        };
        let config = unit.config().map(|config| config.to_value());
        let parse = |run: &Run, address: &str| parse_path(run, address, unit).ok();
        let mut is_resource = false;
        // Faults that are found under a trace have no places.
        if config.as_ref().is_none_or(|config| config.get(&root).is_none()) {
            is_resource = evaluate(run, session, unit, &root, masking).get(&root).is_none()
                && resources::find(run, session, unit, (&path, masking), &parse).transpose()?.is_some();
        }
        let mut tracing = Run::new(session.world);
        tracing.trace = Some(Trace::default());
        let unit = unit.reevaluate(&mut tracing, session, Mocks::Shown);
        let found = is_resource.then(|| resources::find(&mut tracing, session, &unit, (&path, masking), &parse));
        let whole = match found.flatten().transpose()? {
            Some(Found { address, length, arguments }) => {
                path.0.splice(..length, [Key::Name(address.clone())]);
                Value::object(vec![(address, arguments)])
            }
            None => evaluate(&mut tracing, session, &unit, &root, masking),
        };
        let config = config.filter(|_| masking != Masking::Nothing);
        let whole = config.as_ref().map_or(whole.clone(), |config| concealed(config, &whole));

        let trace = tracing.trace.unwrap_or_default();
        let exists = |length: &usize| whole.at_path(&path.0[..*length]).is_some();
        let reached = (0..=path.0.len()).take_while(exists).last().unwrap_or(0);
        let last = whole.at_path(&path.0[..reached]).unwrap_or(Value::NULL);
        // Nothing more can be told of a member of an unknown, nor may be of a member of a secret.
        if reached < path.0.len() && !last.is_unknown() && masking.placeholder(last.marks()).is_none() {
            return Err(absent(run, &trace, &whole, &path, reached));
        }
        path.0.truncate(reached);
        Ok(Self { trace, whole, path, config })
    }

    /// A tuple of values that were met under `trace`.
    pub fn of_values(run: &mut Run, unit: &Unit, values: Vec<Value>, trace: Trace, masking: Masking) -> Self {
        let config = unit.config().filter(|_| masking != Masking::Nothing).map(|config| config.to_value());
        let whole = run.printable(Value::tuple(values));
        let whole = config.as_ref().map_or(whole.clone(), |config| concealed(config, &whole));
        Self { trace, whole, path: ValuePath::default(), config }
    }

    /// A path as it is asked for. Its first name is a word, or the address of a resource.
    pub fn spell(path: &ValuePath) -> String {
        match &path.0[..] {
            [Key::Name(first), rest @ ..] => {
                let short = ValuePath([&[Key::Name("_".into())], rest].concat()).to_string();
                format!("{first}{}", &short[1..])
            }
            _ => path.to_string(),
        }
    }

    pub fn whole(&self) -> &Value {
        &self.whole
    }

    /// Every value at or below the path that has no members, or whose members must not be shown.
    pub fn leaves(&self, masking: Masking) -> Vec<(ValuePath, Value)> {
        let is_hidden = |value: &Value| masking.placeholder(value.marks()).is_some();
        let mut path = self.path.clone();
        let hidden =
            (0..path.0.len()).find(|length| self.whole.at_path(&path.0[..*length]).is_some_and(|it| is_hidden(&it)));
        path.0.truncate(hidden.unwrap_or(path.0.len()));
        let mut leaves = Vec::new();
        self.whole.at_path(&path.0).unwrap_or(Value::NULL).walk(&mut path, &mut |path, value| {
            let is_leaf = value.members().next().is_none() || is_hidden(value);
            leaves.extend(is_leaf.then(|| self.whole.at_path(&path.0)).flatten().map(|value| (path.clone(), value)));
            !is_leaf
        });
        leaves
    }

    pub fn provenance(&self, path: &ValuePath) -> Provenance {
        Provenance::of(&self.trace, &self.whole, &path.0)
    }

    /// `value` with the unit's credentials marked, and with those that it would hold if it stood at `path`.
    pub fn concealed(&self, path: &ValuePath, value: &Value) -> Value {
        let Some(config) = &self.config else { return value.clone() };
        let wrap = |inner, key: &Key| match key {
            Key::Name(name) => Value::object(vec![(name.clone(), inner)]),
            Key::Index(_) => Value::tuple(vec![inner]),
        };
        let in_place = conceal_credentials(&path.0.iter().rev().fold(value.clone(), wrap));
        concealed(config, value).with_marks(in_place.deep_marks().without(Marks::ALL.without(Marks::SECRET)))
    }
}

/// `value` with the credentials of a rendered configuration marked wherever they appear in it.
pub(crate) fn concealed(config: &Value, value: &Value) -> Value {
    const ASKED: &str = "asked";
    let holders = config.entries().filter(|(name, _)| !matches!(*name, "inputs" | "locals" | "dependency"));
    let both = Value::record(holders.map(|(name, it)| (name, it.clone())).chain([(ASKED, value.clone())]));
    conceal_credentials(&both).get(ASKED).unwrap_or(value).clone()
}

/// An object that holds `root`, or else all the names that it could have been.
fn evaluate(run: &mut Run, session: &Session, unit: &Unit, root: &str, masking: Masking) -> Value {
    let caches = &session.caches.terraform;
    let (variables, state) = match (root, unit.config()) {
        ("variables", _) => (Deployment::load(run, unit).variables(run, caches).clone(), Value::NULL),
        ("state", _) => {
            let deployment = Deployment::load(run, unit);
            let address = state::resolve(run, caches, &deployment).address;
            let state = address.map(|address| Value::from(address.text(run.world, masking)).with_site(address.site()));
            (Value::NULL, state.unwrap_or(Value::NULL))
        }
        _ => (Value::NULL, Value::NULL),
    };
    let rest = match unit.config() {
        Some(config) => config.to_value(),
        None if matches!(root, "variables" | "state") => Value::NULL,
        None => Deployment::load(run, unit).render(run, caches),
    };
    let rest = rest.entries().map(|(name, value)| (name, value.clone()));
    Value::record(rest.chain([("variables", variables), ("state", state)]))
}

fn parse_path(run: &Run, written: &str, unit: &Unit) -> Result<ValuePath> {
    let key = |step: &Step| match &step.kind {
        StepKind::Index(syntax::Expr { kind: ExprKind::Literal(index), .. }) if index.as_i64().is_some() => {
            Some(Key::Index(index.as_i64()?.try_into().ok()?))
        }
        _ => step.as_name().cloned().map(Key::Name),
    };
    if let Ok(expr) = syntax::parse_expression(written, Anchor::Nowhere, run.limits())
        && let ExprKind::Reference(root, steps) = &expr.kind
    {
        let root = match root.as_str() {
            "inputs" if unit.config().is_none() => "variables",
            "var" => "variables",
            "local" => "locals",
            "output" => "outputs",
            other => other,
        };
        if let Some(keys) = [Some(Key::Name(root.into()))].into_iter().chain(steps.iter().map(key)).collect() {
            return Ok(ValuePath(keys));
        }
    }
    bail!(codes::INVALID_REQUEST, "`{written}` is not a path such as inputs.tags.Owner or var.zones[0]")
}

/// The fault for a path of which only the first `reached` keys exist.
fn absent(run: &Run, trace: &Trace, whole: &Value, path: &ValuePath, reached: usize) -> Fault {
    let last = whole.at_path(&path.0[..reached]).unwrap_or(Value::NULL);
    let names = || last.entries().map(|(name, _)| name);
    let name = if let Some(Key::Name(name)) = path.0.get(reached) { name.as_str() } else { "" };
    let roots = || (reached == 0).then(|| format!("start with one of: {}", names().collect::<Vec<_>>().join(", ")));
    let mut fault = fault!(codes::INVALID_REQUEST, "this unit has no {}", Subject::spell(path))
        .help(did_you_mean(name, names()).or_else(roots));
    for lost in Provenance::of(trace, whole, &path.0).overridden {
        fault.notes.extend(lost.site.and_then(|site| run.world.locate(site)).map(|place| {
            format!("{}:{} sets it, but a collection round it is replaced as a whole", place.file, place.line)
        }));
    }
    fault
}
