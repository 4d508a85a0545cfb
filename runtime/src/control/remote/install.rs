//! Putting the node's program on a gateway.

use std::{
    env::consts::{ARCH, OS},
    fs::File,
    io::{self, Read},
    path::Path,
};

use super::{Call, Gateway, GatewayError, ssh::printable};
use crate::control::{ClientError, Launcher, NODE_VERSION, NodeName};
use crate::threads::locked;

const LONGEST_OUTPUT: u64 = 64 << 10;

/// The old program stays unless the new one has come whole, runs there, and is of this Netwright.
fn script(size: u64) -> String {
    [
        r#"set -e; mkdir -p "$HOME/.local/bin"; cd "$HOME/.local/bin"; new=./.netwright-node.$$"#,
        r#"trap "rm -f $new" EXIT; cat >$new; chmod 755 $new"#,
        &format!(r#"[ $(wc -c <$new) -eq {size} ]; found=$($new --version)"#),
        &format!(
            r#"[ "$found" = "netwright-node {NODE_VERSION}" ] || {{ echo "it is $found." >&2; exit 1; }}"#
        ),
        "sync $new; mv $new netwright-node",
    ]
    .join("; ")
}

fn how_to_build(machine: &str) -> String {
    format!(
        "Build one for it from this Netwright's sources, as docs/remote.md describes:\n  \
         cargo build --release -p netwright-runtime --bin test-node --target {machine}-unknown-linux-gnu\n\
         Then name that program with --from."
    )
}

impl Gateway {
    pub(in crate::control) fn install(
        &self,
        program: Option<&Path>,
        own: &Launcher,
    ) -> Result<Vec<NodeName>, ClientError> {
        let system = self.run("uname -sm", io::empty())?;
        let (kernel, machine) = system.split_once(' ').unwrap_or_default();
        let refusal = |reason: String| self.not_installed(format!("{reason}\n{}", how_to_build(machine)));
        let program = match program {
            Some(program) => program,
            None if !kernel.eq_ignore_ascii_case(OS) || machine != ARCH => {
                return Err(refusal(format!("it runs {system}, and this machine does not.")).into());
            }
            None if !own.arguments.is_empty() => {
                return Err(refusal("this `netwright` has no netwright-node beside it.".to_owned()).into());
            }
            None => &own.program,
        };
        let open = || File::open(program).and_then(|file| Ok((file.metadata()?.len(), file)));
        let (size, file) =
            open().map_err(|error| self.not_installed(format!("{}: {error}", program.display())))?;
        self.run(&script(size), file).map_err(|error| match error {
            GatewayError::NotInstalled { said, .. } => refusal(format!(
                "{} must run there as netwright-node {NODE_VERSION}: {said}",
                program.display()
            )),
            other => other,
        })?;
        locked(&self.link).take();
        self.call(&Call::Renew)
    }

    /// Gives the last line that the script printed.
    fn run(&self, script: &str, mut input: impl Read) -> Result<String, GatewayError> {
        let (running, mut sink, output) = self.ssh.run(&self.host, script)?;
        // If either fails, the script has, and says why.
        let _ = io::copy(&mut input, &mut sink);
        drop(sink);
        let mut printed = Vec::new();
        let _ = output.take(LONGEST_OUTPUT).read_to_end(&mut printed);
        let ending = running.end();
        match ending.status {
            Some(0) => Ok(printed
                .trim_ascii()
                .rsplit(|byte| *byte == b'\n')
                .next()
                .map(printable)
                .unwrap_or_default()),
            _ => Err(ending.failure_of_ssh(&self.host).unwrap_or_else(|| self.not_installed(ending.said))),
        }
    }

    fn not_installed(&self, said: String) -> GatewayError {
        GatewayError::NotInstalled { host: self.host.clone(), said }
    }
}
