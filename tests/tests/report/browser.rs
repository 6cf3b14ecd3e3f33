//! Drives headless Chromium through its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use wiretap_tests::{Run, Running, Sandbox, Size, settings};

/// Chromium takes commands on descriptor 3 and answers on 4. A port would be open to other users.
const LAUNCH: &str = r#"exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&0 </dev/null"#;
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --window-size=1200,900";

/// One tab. Any error or warning of its page, and any request that it makes, fails the next command.
pub struct Browser {
    commands: UnixStream,
    answers: BufReader<UnixStream>,
    session: Option<Value>,
    last_id: u64,
    _process: Running,
    _profile: TempDir,
}

impl Browser {
    pub fn start(sandbox: &Sandbox) -> Result<Browser> {
        let (commands, its_end) = UnixStream::pair()?;
        commands.set_read_timeout(Some(settings::time_limit(Size::Tiny)))?;
        let answers = commands.try_clone()?;
        let mut shell = sandbox.command("sh");
        shell.args(["-c", LAUNCH, "sh"]).args(FLAGS.split_whitespace()).stdin(OwnedFd::from(its_end));
        let profile = TempDir::new()?;
        shell.arg(format!("--user-data-dir={}", profile.path().display()));
        // Chromium does not start as root otherwise.
        shell.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let process = shell.start()?;
        drop(shell);
        let mut browser = Browser {
            commands,
            answers: BufReader::new(answers),
            session: None,
            last_id: 0,
            _process: process,
            _profile: profile,
        };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))?;
        let attached = browser
            .call("Target.attachToTarget", json!({"targetId": target["targetId"], "flatten": true}))?;
        browser.session = Some(attached["sessionId"].clone());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}))?;
        }
        Ok(browser)
    }

    pub fn open(&mut self, file: &Path) -> Result<()> {
        let url = format!("file://{}", file.display());
        self.call("Page.navigate", json!({"url": url}))?;
        self.eval("new Promise((done) => document.readyState === 'complete' ? done() : addEventListener('load', done))")?;
        Ok(())
    }

    pub fn eval(&mut self, expression: &str) -> Result<Value> {
        let options = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let answer = self.call("Runtime.evaluate", options)?;
        ensure!(answer.get("exceptionDetails").is_none(), "{expression} threw: {answer}");
        Ok(answer["result"]["value"].clone())
    }

    /// Requires that the first element for `selector` shows each of `texts`.
    pub fn require(&mut self, selector: &str, texts: &[&str]) -> Result<()> {
        let shown = self.text(selector)?;
        ensure!(texts.iter().all(|text| shown.contains(text)), "{selector} lacks one of {texts:?}:\n{shown}");
        Ok(())
    }

    pub fn text(&mut self, selector: &str) -> Result<String> {
        // Folds fill themselves in a later task.
        let script = format!(
            "new Promise(setTimeout).then(() => document.querySelector({}).innerText)",
            json!(selector)
        );
        Ok(self.eval(&script)?.as_str().context("no text")?.to_owned())
    }

    /// Clicks with the mouse, in the middle of the first element for `selector` that contains `text`.
    pub fn click(&mut self, selector: &str, text: &str) -> Result<()> {
        let (selector, text) = (json!(selector), json!(text));
        let middle = self.eval(&format!(
            "{{ const it = [...document.querySelectorAll({selector})].find((it) => it.textContent.includes({text}));
                it.scrollIntoView({{block: 'center'}});
                const box = it.getBoundingClientRect();
                [box.x + box.width / 2, box.y + box.height / 2] }}"
        ))?;
        for action in ["mousePressed", "mouseReleased"] {
            let event =
                json!({"type": action, "x": middle[0], "y": middle[1], "button": "left", "clickCount": 1});
            self.call("Input.dispatchMouseEvent", event)?;
        }
        Ok(())
    }

    pub fn press(&mut self, keys: &[&str]) -> Result<()> {
        for (key, action) in keys.iter().flat_map(|key| [(key, "keyDown"), (key, "keyUp")]) {
            let code = if *key == "Tab" { 9 } else { 0 };
            self.call(
                "Input.dispatchKeyEvent",
                json!({"type": action, "key": key, "windowsVirtualKeyCode": code}),
            )?;
        }
        Ok(())
    }

    pub fn type_in(&mut self, selector: &str, text: &str) -> Result<()> {
        self.click(selector, "")?;
        self.call("Input.insertText", json!({"text": text})).map(drop)
    }

    fn call(&mut self, method: &str, parameters: Value) -> Result<Value> {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": parameters});
        if let Some(session) = &self.session {
            command["sessionId"] = session.clone();
        }
        write!(self.commands, "{command}\0")?;
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes)?;
            let message: Value =
                serde_json::from_slice(bytes.strip_suffix(&[0]).context("Chromium has ended")?)?;
            let url = message["params"]["request"]["url"].as_str().unwrap_or_default();
            match message["method"].as_str() {
                Some("Runtime.exceptionThrown" | "Runtime.consoleAPICalled" | "Log.entryAdded") => {
                    bail!("{message}")
                }
                Some("Page.javascriptDialogOpening") => bail!("the program's text ran as a script"),
                Some("Network.requestWillBeSent") if !url.starts_with("data:") && !url.ends_with(".html") => {
                    bail!("the page fetches {url}")
                }
                _ if message["id"] != self.last_id => {}
                _ => return message.get("result").cloned().with_context(|| format!("{method}: {message}")),
            }
        }
    }
}
