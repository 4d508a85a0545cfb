//! A node's status and log, for a terminal.

use jiff::SignedDuration;
use netwright_model::words::printable;
use netwright_runtime::bundle::Verdict;
use netwright_runtime::control::{AgentStatus, Condition, LogLine, QuestionStatus, RoleStatus, Status};

use super::columns::lined_up;
use crate::analysis::listed;
use crate::diagram::shortened;
use crate::record::{local, remark};

const LINES_SHOWN: usize = 10;

pub fn headline(status: &Status) -> String {
    let (design, node, hardware) = (&status.design, status.title(), status.hardware());
    let names = listed(status.nodes.iter().map(|node| node.name.clone()).collect());
    printable(&match &status.condition {
        Condition::Running if status.nodes.len() > 1 => {
            format!("{design} is running on the nodes {names}, with {hardware}.")
        }
        Condition::NotRunning if status.nodes.iter().any(|node| node.condition.is_none()) => {
            format!("{design} is deployed, but not all of its nodes are known to run it.")
        }
        Condition::NotRunning if status.nodes.len() > 1 => {
            format!(
                "{design} is deployed, but not all of its nodes are running. Deploy again to resume, or stop it."
            )
        }
        Condition::Stopped if status.nodes.len() > 1 => format!("{design} was stopped on the nodes {names}."),
        Condition::Running => format!("{design} is running on the node {node}, with {hardware}."),
        Condition::Faulted { reason } => {
            format!("{design} has halted on the node {node} with a fault: {reason}.")
        }
        Condition::Stopping => format!("{design} is stopping on the node {node}."),
        Condition::NotRunning => {
            format!(
                "{design} is deployed, but the node {node} is not running. Deploy again to resume, or stop it."
            )
        }
        Condition::Stopped => format!("{design} was stopped; the node {node} runs nothing."),
    })
}

pub fn text(status: &Status) -> String {
    let mut lines = vec![headline(status), format!("  Program  {}", status.digest.short())];
    if let Some(pid) = status.pid.filter(|_| status.nodes.len() < 2) {
        let uptime = SignedDuration::from_secs(status.uptime_seconds.cast_signed());
        lines.push(format!("  Uptime   {uptime:#} (process {pid})"));
    }
    let held = status.verdicts.iter().filter(|check| check.verdict == Verdict::Holds).count();
    lines.push(format!("  Checks   {held} of {} hold", status.verdicts.len()));
    for check in &status.verdicts {
        if let Verdict::Unknown { limit } = &check.verdict {
            lines.push(format!("           {} is unknown: {limit}", check.id));
        }
    }
    if !status.inputs.is_empty() {
        lines.push(format!("  Inputs   {}", status.inputs.join(", ")));
    }
    if let Some(page) = &status.page {
        lines.push(format!("  Page     {}", page.address));
        lines.extend(page.trouble.iter().map(|trouble| format!("  Warning  {trouble}")));
    }
    lines.extend(status.unconfirmed.iter().map(|actuator| format!("  Warning  {actuator}")));
    let mut section = |title: &str, rows: Vec<Vec<String>>| {
        lines.extend(rows.first().into_iter().flat_map(|_| [String::new(), title.to_owned()]));
        lines.extend(lined_up(&rows).iter().map(|line| format!("  {line}")));
    };
    section("Nodes", status.nodes.iter().map(|it| vec![it.name.clone(), it.words()]).collect());
    section("Agents", status.agents.iter().map(|it| vec![it.name.clone(), agent(it)]).collect());
    let minds = status.agents.iter().flat_map(|agent| {
        agent
            .beliefs
            .iter()
            .filter_map(|it| Some(vec![format!("{}.{}", agent.name, it.name), it.summary.clone()?]))
    });
    section("Reasoning", minds.collect());
    section("Devices", status.roles.iter().filter_map(|it| Some(vec![it.name.clone(), role(it)?])).collect());
    let question = |it: &QuestionStatus| {
        let words = format!("{} asks {}: {} ({})", it.agent, it.person, it.text, it.answers.join(", "));
        vec![it.number.to_string(), words]
    };
    section("Questions", status.questions.iter().map(question).collect());
    let tasks =
        status.tasks.iter().flat_map(|(to, list)| list.iter().map(|it| vec![to.to_string(), it.to_string()]));
    section("Tasks", tasks.collect());
    let tags = status.lists.iter().flat_map(|list| {
        list.tags.iter().map(|tag| vec![list.name.clone(), format!("{} {}", tag.id, tag.holder)])
    });
    section("Cards to show", tags.take(LINES_SHOWN).collect());
    for (title, all) in [("Latest alerts", &status.alerts), ("Latest log lines", &status.log)] {
        lines.extend(all.first().into_iter().flat_map(|_| [String::new(), title.to_owned()]));
        lines.extend(
            all[all.len().saturating_sub(LINES_SHOWN)..].iter().map(|line| format!("  {}", log_line(line))),
        );
    }
    lines.iter().map(|line| printable(line.trim_end())).collect::<Vec<_>>().join("\n")
}

/// `--json` has all of it.
const LONGEST_VALUE: usize = 100;

fn agent(agent: &AgentStatus) -> String {
    let plain = agent.beliefs.iter().filter(|belief| belief.summary.is_none());
    let beliefs =
        plain.map(|belief| format!("{} = {}", belief.name, shortened(&belief.value, LONGEST_VALUE)));
    agent.state.iter().cloned().chain(beliefs).collect::<Vec<_>>().join(", ")
}

/// `None` while no node holds the device.
fn role(role: &RoleStatus) -> Option<String> {
    let parts = [
        role.emulated.then(|| "EMULATED".to_owned()),
        Some(if role.online { "online" } else { "offline" }.to_owned()),
        role.commanded.map(|state| {
            format!("commanded {state}{}", if role.pending { " (not confirmed yet)" } else { "" })
        }),
        role.reported.map(|state| format!("reported {state}")),
        role.readings
            .iter()
            .map(|(quantity, amount)| quantity.describe(*amount))
            .reduce(|all, next| format!("{all}, {next}")),
        Some(format!("at {}", role.device.as_ref()?)),
        role.trouble.clone(),
    ];
    Some(parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

pub fn log_line(line: &LogLine) -> String {
    let time = local(line.unix_millis);
    format!("{}  {}", time.strftime("%F %T%.3f"), remark(line.level, &line.source, &line.text))
}
