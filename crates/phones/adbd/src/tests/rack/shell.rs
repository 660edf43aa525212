//! The shell language, against this computer's own `sh`.

use std::process::Command;

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::console::Console;
use super::fixture::assert_has;
use crate::tests::seeded_cases;

fn by_real_sh(script: &str) -> (String, u8) {
    let output = Command::new("sh").args(["-c", script]).output().unwrap();
    (String::from_utf8(output.stdout).unwrap(), output.status.code().unwrap() as u8)
}

#[test]
fn scripts_do_what_a_real_shell_does() {
    let console = Console::new(33);
    for script in [
        r#"a='x  y'; printf '<%s>' $a "$a" '$a' \$a "${a}z" "" $none"#,
        "true && echo 1 || echo 2; false && echo 3 || echo 4; ! true",
        "echo $(echo a; echo b)`echo c` # unseen",
        "a=1; (a=2; exit 3); echo $? $a; { a=4; }; echo $a; exit 5; echo unseen",
        "for n in 1 2 3; do if [ $n -lt 2 ]; then echo low; elif [ $n = 2 ]; then echo mid; else echo high; fi; done",
        r"printf 'a\nb\nc\n' | while read line; do echo -$line; done | tail -n 2 | head -1",
        r"printf 'a+\nb\nc\nd\n' | grep -v 'a+\|c'; printf 'a\nb\nc\n' | grep -E -m1 -A1 'b|a'; echo x | grep -c y",
        r#"sh -c 'echo "$1$0"' a 'b c'; echo gone 2>/dev/null >&2"#,
        "printf abc | md5sum; printf abc | sha256sum; printf abc | base64 | base64 -d | wc -c",
        "timeout 0.01 sleep 5",
    ] {
        assert_eq!(console.run(script), by_real_sh(script), "{script}");
    }
}

#[test]
fn broken_and_endless_scripts_are_stopped() {
    let console = Console::new(33);
    assert_eq!(console.run("echo it's"), ("/system/bin/sh: no closing quote\n".into(), 1));
    assert_has(&console.text("echo a(b)"), "syntax error: unexpected '('");
    assert_has(
        &console.text("echo 'sh /sdcard/self' > /sdcard/self; sh /sdcard/self"),
        "too deeply",
    );
    let forking = "echo 'a=$(sh /sdcard/self | sh /sdcard/self)' > /sdcard/self; sh /sdcard/self";
    assert_has(&console.text(forking), "too deeply");
    assert_has(&console.text(&forking.replace("a=$(", "").replace(')', "")), "too deeply");
    assert_has(&console.text(&format!("{}true", "timeout 9 ".repeat(500))), "too deeply");
    assert_has(&console.text("a=12345678; while true; do a=$a$a; done"), "Argument list too long");
    assert_eq!(console.text("while true; do echo y; done | head -1"), "y\n");
}

const COMMANDS: &str = "am,am start,cat,cmd,cp,date,dumpsys,grep,head,input,input swipe 1e30 -1e30,\
    input keyevent,kill,log,logcat -d,logcat -t,ls,mkdir,monkey,mv,pkill,pm,pm install,pm install-write,\
    pm resolve-activity,printf,ps,rm,settings,test,touch,toybox,uiautomator dump,wm,app_process";
const WORDS: &str = "'' - -- -é -n -f -S -c -v -p --user 0 -1 1e30 -1e30 99999999999999999999 1.é é / .. \
    /sdcard /sdcard/a +% % \\\\ '(' : tap text activity window system org.example.notes";

proptest! {
    #![proptest_config(seeded_cases(200))]

    #[test]
    fn quotes_split_words_as_in_a_real_shell(
        words in r#"([a é]|'[a "$`\\;*]{0,4}'|"([a ';*]|\\["$`\\a]|\$\{v\}){0,4}"|\\[ '"$;\\]|\$\{v\}){0,8}"#,
    ) {
        let script = format!("v=' p  q'; printf '<%s>' {words}");
        prop_assert_eq!(Console::new(33).run(&script), by_real_sh(&script));
    }

    #[test]
    fn no_arguments_stop_the_phone(
        api_level in select(&[22, 25, 33][..]),
        commands in vec((
            select(COMMANDS.split(',').collect::<Vec<_>>()),
            vec(select(WORDS.split(' ').collect::<Vec<_>>()), 0..4),
        ), 40),
    ) {
        let console = Console::new(api_level);
        for (command, words) in commands {
            let script = format!("({command} {}) >/dev/null 2>&1; echo alive", words.join(" "));
            prop_assert_eq!(console.text(&script), "alive\n", "{}", script);
        }
    }
}
