//! The samples, completions and man pages that the program holds.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{run, sample};

#[test]
fn the_samples_come_out_whole_and_a_changed_one_is_kept() {
    let folder = tempfile::tempdir().unwrap();
    let copy = folder.path().join("new/samples");
    assert_eq!(run("samples", &copy, &[]).status, 0);
    let difference = Command::new("diff").arg("-r").args([&copy, &sample("")]).output().unwrap();
    assert!(difference.status.success(), "{}", String::from_utf8_lossy(&difference.stdout));

    fs::write(copy.join("door.ron"), "mine").unwrap();
    ["door.site.ron", "airlock.site.ron"].into_iter().for_each(|it| fs::remove_file(copy.join(it)).unwrap());
    assert!(run("samples", &copy, &[]).stdout.contains("stay as they were"));
    assert_eq!(fs::read_to_string(copy.join("door.ron")).unwrap(), "mine");
    assert!(!copy.join("door.site.ron").exists() && copy.join("airlock.site.ron").exists());
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    for command in ["samples", "man"] {
        let ran = run(command, &sample("door.ron/below"), &[]);
        assert_eq!(ran.status, 2);
        assert!(ran.stderr.contains("door.ron/below"), "{}", ran.stderr);
    }
}

#[test]
fn bash_completes_commands_and_their_options() {
    let script = run("completions", Path::new("bash"), &[]).stdout;
    let folder = tempfile::tempdir().unwrap();
    for (words, expected) in [("veri", "verify"), ("deploy --emu", "--emulate")] {
        let ask = format!(
            r#"COMP_WORDS=(netwright {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _netwright netwright "${{COMP_WORDS[COMP_CWORD]}}" "${{COMP_WORDS[COMP_CWORD - 1]}}"; echo "${{COMPREPLY[@]}}""#
        );
        let file = folder.path().join("ask");
        fs::write(&file, format!("{script}\n{ask}")).unwrap();
        let said = Command::new("bash").arg(file).output().unwrap().stdout;
        assert_eq!(String::from_utf8_lossy(&said).trim(), expected);
    }
}

#[test]
fn zsh_takes_the_first_word_for_the_command() {
    let script = run("completions", Path::new("zsh"), &[]).stdout;
    assert!(script.contains("netwright-command-$line[1]:") && script.contains("--emulate"), "{script}");
}

#[test]
fn both_programs_and_their_commands_have_man_pages() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(run("man", folder.path(), &[]).status, 0);
    for (page, word) in [
        ("netwright", "Exit status"),
        ("netwright-deploy", "emulate"),
        ("netwright-tags-revoke", "revoke"),
        ("netwright-node", "service"),
    ] {
        assert!(
            fs::read_to_string(folder.path().join(format!("{page}.1"))).unwrap().contains(word),
            "{page}"
        );
    }
}
