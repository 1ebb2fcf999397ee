//! Pictures of CFGs and timelines, for the HTML page and as files of their own.

mod cfg;
mod timeline;

use maud::{Markup, PreEscaped, html};
use relive_pipeline::output::printable;
use unicode_width::UnicodeWidthStr;

use super::story::Story;
use super::{Checked, Detail};

pub(super) use self::cfg::{cfgs, place};
pub(super) use self::timeline::timeline;

/// The colours of pictures and pages, light and dark, and the look of pictures.
pub(super) const STYLE: &str = include_str!("picture.css");

/// Pixels for one character of the 12-pixel monospace font, rounded up, in tenths.
const CHARACTER: usize = 73;
/// Pixels for one line of text.
const LINE: usize = 17;
const MARGIN: usize = 20;

/// A drawing with its corner at the origin.
pub(super) struct Picture {
    width: usize,
    height: usize,
    drawing: Markup,
}

impl Picture {
    fn text(class: &str, text: &str) -> Picture {
        Picture {
            width: text_width(text),
            height: LINE,
            drawing: html! { text class=(class) y="12" { (text) } },
        }
    }

    fn column(parts: impl IntoIterator<Item = Picture>, gap: usize) -> Picture {
        Picture::arrange(parts, |all| (0, all.height + gap))
    }

    fn row(parts: impl IntoIterator<Item = Picture>, gap: usize) -> Picture {
        Picture::arrange(parts, |all| (all.width + gap, 0))
    }

    /// Draws each part but the first where `next` says, given those before it.
    fn arrange(
        parts: impl IntoIterator<Item = Picture>,
        next: impl Fn(&Picture) -> (usize, usize),
    ) -> Picture {
        let all = parts.into_iter().reduce(|mut all, part| {
            let (x, y) = next(&all);
            all.width = all.width.max(x + part.width);
            all.height = all.height.max(y + part.height);
            let placed = html! { g transform={ "translate(" (x) " " (y) ")" } { (part.drawing) } };
            all.drawing.0.push_str(&placed.0);
            all
        });
        all.unwrap_or_else(|| Picture::text("", ""))
    }

    /// An `svg` element. `description` is for those who cannot see it.
    pub(super) fn element(&self, description: &str) -> Markup {
        let (width, height) = (self.width + 2 * MARGIN, self.height + 2 * MARGIN);
        html! {
            svg.picture xmlns="http://www.w3.org/2000/svg" role="img" aria-label=(description)
                width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) } {
                rect.paper width=(width) height=(height) rx="8" {}
                g transform={ "translate(" (MARGIN) " " (MARGIN) ")" } { (self.drawing) }
            }
        }
    }
}

fn text_width(text: &str) -> usize {
    (text.width() * CHARACTER).div_ceil(10)
}

/// An SVG file with the verdict, both CFGs and, for a refutation, the timeline.
pub(super) fn document(checked: &Checked, detail: Detail) -> String {
    let verdict = checked.verdict().name();
    let (title, model) = (&checked.title, &checked.model.name);
    let headline = printable(&format!("{verdict}: {title} (model: {model})"));
    let story = checked.counterexample().map(|it| Story::new(it, detail));
    let graphs = checked.listings.as_ref();
    let graphs = graphs.map(|listings| cfgs(listings, story.as_ref()));

    let columns = graphs.as_ref().map_or(0, |it| it.width * 10 / CHARACTER);
    let reason = printable(checked.reason().unwrap_or_default());
    let mut caption = vec![Picture::text(&format!("title {verdict}"), &headline)];
    let lines = textwrap::wrap(&reason, columns.max(80));
    caption.extend(lines.iter().map(|line| Picture::text("", line)));
    for (label, text) in story.iter().flat_map(|story| &story.facts) {
        caption.push(Picture::text("faint", &format!("{label}: {text}")));
    }

    let parts = [
        Some(Picture::column(caption, 2)),
        graphs,
        story.as_ref().map(timeline),
    ];
    let mut picture = Picture::column(parts.into_iter().flatten(), MARGIN);
    picture.drawing = html! { style { (PreEscaped(STYLE)) } (picture.drawing) };
    picture.element(&headline).0 + "\n"
}
