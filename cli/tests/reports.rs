//! Markdown, SVG and HTML reports. The pages are tested in headless Chromium.

use std::process::Command;
use std::{env, fs};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::support::{Run, command, lacks, relive, relive_line};

const REFUTED: &str = "litmus/catalogue/semantics/store-after-end.ll";
const HOSTILE: &str = "cli/tests/reports/hostile-names.ll";

fn refutation(file: &str, format: &str) -> String {
    let run = relive(&["check", file, "--format", format]);
    run.exits(1);
    run.stdout
}

#[test]
fn a_post_tells_the_whole_story() {
    let post = refutation(REFUTED, "markdown");

    assert!(
        post.contains("it is proved with `lifetime.liveness = false`"),
        "{post}"
    );
    insta::assert_snapshot!("post", post.replace(env!("CARGO_PKG_VERSION"), "VERSION"));
}

#[test]
fn a_long_trace_is_cut_short_unless_all_of_it_is_asked_for() {
    let file = "litmus/catalogue/lifetime/end-in-iteration-1000.ll";
    let [brief, full] = [&[][..], &["--full-trace"]]
        .map(|more| relive(&[&["check", file, "--timeout", "600"], more].concat()).stdout);

    assert!(
        brief.lines().count() < 80 && brief.contains("steps left out"),
        "{brief}"
    );
    assert!(full.lines().count() > 1000 && !full.contains("steps left out"));
}

#[test]
fn names_cannot_steer_a_terminal() {
    let run = Run::of(command(&["check", HOSTILE]).env("CLICOLOR_FORCE", "1"));

    assert!(run.stdout.contains(r"\1B[2J") && !run.stdout.contains("\x1b[2J"));
    assert!(!run.stdout.contains("\n# heading"));
}

#[test]
fn names_stay_code_in_markdown() {
    let post = refutation(HOSTILE, "markdown");

    let (mut in_code, mut code, mut headings) = (false, String::new(), 0);
    for event in Parser::new_ext(&post, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Start(Tag::Heading { .. }) => headings += 1,
            Event::Text(text) if in_code => code += &text,
            Event::Text(text) => assert!(!text.contains(['@', '<', '%']), "{text}"),
            Event::Html(html) | Event::InlineHtml(html) => {
                assert!(html.contains("details>"), "{html}")
            }
            _ => {}
        }
    }
    assert_eq!(headings, 1);
    assert!(code.contains("@everyone") && code.contains("<script>alert(2)"));
}

#[test]
fn a_picture_is_well_formed_and_marks_only_the_path_that_ran() {
    let svg = refutation(HOSTILE, "svg");
    let document = roxmltree::Document::parse(&svg).unwrap();
    assert!(
        !document
            .descendants()
            .any(|node| node.has_tag_name("script"))
    );

    let svg = refutation("litmus/catalogue/lifetime/conditionalize-start.ll", "svg");
    let document = roxmltree::Document::parse(&svg).unwrap();
    let labels = |class| {
        let blocks = document
            .descendants()
            .filter(|node| node.attribute("class").map(str::trim) == Some(class));
        let label = |block: roxmltree::Node<'_, '_>| {
            block
                .descendants()
                .find_map(|it| it.text().map(str::to_owned))
        };
        blocks.filter_map(label).collect::<Vec<_>>()
    };
    assert_eq!(labels("visited"), ["entry:", "entry:", "join:"]);
    assert_eq!(labels("idle"), ["then:"]);
}

/// Opens `page` in Chromium and gives what the body of the function `script` returns there.
/// `None` if `./x test` found that this distribution has no Chromium.
fn in_browser(page: &str, dark: bool, script: &str) -> Option<Value> {
    if lacks("chromium") {
        return None;
    }
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("page.html");
    let probe = format!(
        "<script>addEventListener('load', () => {{
            const all = (selector) => [...document.querySelectorAll(selector)];
            const answer = JSON.stringify((() => {{ {script} }})());
            document.documentElement.textContent = `ANSWER${{answer}}ANSWER`;
        }})</script>"
    );
    fs::write(&file, format!("{page}{probe}")).unwrap();

    let mut chromium = Command::new(env::var_os("CHROMIUM").unwrap_or("chromium".into()));
    let quiet = "--headless --dump-dom --disable-gpu --no-first-run --disable-quic \
                 --disable-background-networking --disable-component-update --disable-sync";
    let (scheme, profile) = (u8::from(!dark), folder.path().join("profile"));
    chromium.args(quiet.split(' '));
    chromium.arg(format!("--blink-settings=preferredColorScheme={scheme}"));
    chromium.arg(format!("--user-data-dir={}", profile.display()));
    // Chromium's sandbox refuses to run as root, which CI containers are.
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::uid(&fs::metadata(&file).unwrap()) == 0 {
        chromium.arg("--no-sandbox");
    }
    let output = chromium
        .arg(&file)
        .output()
        .expect("`./x test` installs chromium; or set CHROMIUM");
    let dom = String::from_utf8_lossy(&output.stdout);
    let answer = dom
        .split("ANSWER")
        .nth(1)
        .and_then(|it| serde_json::from_str(it).ok());
    Some(answer.unwrap_or_else(|| panic!("{dom}\n{}", String::from_utf8_lossy(&output.stderr))))
}

#[test]
fn stepping_moves_through_the_traces_the_timeline_and_the_cfgs() {
    let script = "
        const count = (selector) => all(selector).length;
        const press = (move) => all(`[data-move=${move}]`)[0].click();
        const marks = () => [count('tr.current'), count('.column.current')];
        const before = marks();
        press('next');
        const first = all('output')[0].textContent.startsWith('Step 1 of');
        document.activeElement.dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowRight', bubbles: true}));
        const second = all('output')[0].textContent.startsWith('Step 2 of');
        all('td.noted').at(-1).click();
        const lines = all('svg .current[data-place]').map((band) => band.dataset.place);
        const paper = getComputedStyle(document.body).backgroundColor;
        return {before, first, second, after: marks(), fault: lines.includes('1:1:26:tgt'), paper};";
    let Some(seen) = in_browser(&refutation(REFUTED, "html"), false, script) else {
        return;
    };

    let expected = json!({
        "before": [0, 0], "first": true, "second": true, "after": [1, 2], "fault": true,
        "paper": "rgb(255, 255, 255)",
    });
    assert_eq!(seen, expected);
}

#[test]
fn names_stay_text_on_a_page_which_also_has_a_dark_form() {
    let script = "
        const overflows = all('svg').some((svg) => svg.getBBox().width > svg.width.baseVal.value + 1);
        return {
            scripts: all('script').length, markup: all('img, b').length, overflows,
            shown: document.body.innerText.includes('<img src=x'),
            paper: getComputedStyle(document.body).backgroundColor,
        };";
    let Some(seen) = in_browser(&refutation(HOSTILE, "html"), true, script) else {
        return;
    };

    // One script is the page's, and one is this test's.
    let expected = json!({"scripts": 2, "markup": 0, "overflows": false, "shown": true, "paper": "rgb(13, 17, 23)"});
    assert_eq!(seen, expected);
}

#[test]
fn a_table_filters_its_rows_and_opens_a_counterexample() {
    let same = "litmus/catalogue/lifetime/drop-end.ll";
    let page = relive(&["compare", REFUTED, same, "--format", "html"]).stdout;
    let script = "
        const visible = (selector) => all(selector).filter((it) => it.checkVisibility()).length;
        const before = [visible('[data-group]'), visible('section')];
        all('.filters input')[0].click();
        all('.overview a')[0].click();
        return [before, [visible('[data-group]'), visible('section')]];";
    let Some(seen) = in_browser(&page, false, script) else {
        return;
    };

    assert_eq!(seen, json!([[2, 0], [1, 1]]));
}

#[test]
fn the_gate_has_a_page_with_the_cfgs_of_its_counterexamples() {
    let run = relive_line("rules verify --rule cse-readnone-over-suspend --format html");

    run.exits(0);
    assert!(run.stdout.contains("thread.identity") && run.stdout.contains("target @tgt"));
}
