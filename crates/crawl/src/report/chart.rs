//! Bar charts as plain tables, which need no script and can be read aloud.

use std::fmt::{Display, Write as _};

use skillfetch_format::{excerpt, visible_markup};

use crate::database::Ranked;

const MAX_LABEL_CHARS: usize = 32;

/// Bars that make up a whole.
pub(super) fn shares<T: Display>(
    title: &str,
    caption: &str,
    counts: impl IntoIterator<Item = (T, u64)>,
) -> String {
    let bar = |(label, count): (T, u64)| Ranked { label: label.to_string(), count };
    let bars: Vec<Ranked> = counts.into_iter().map(bar).collect();
    chart(title, caption, &bars, bars.iter().map(|bar| bar.count).sum())
}

/// Each bar's share is one of `total`.
pub(super) fn chart(title: &str, caption: &str, bars: &[Ranked], total: u64) -> String {
    let longest = bars.iter().map(|bar| bar.count).max().unwrap_or(0);
    let mut html = format!("<section class=\"chart\"><h2>{title}</h2><p>{caption}</p>");
    if total == 0 || longest == 0 {
        return html + "<p class=\"none\">None</p></section>\n";
    }
    html.push_str("<table>");
    for Ranked { label, count } in bars {
        let label = visible_markup(&excerpt(label, MAX_LABEL_CHARS));
        let share = match (*count, percent(*count, total)) {
            (1.., share) if share == "0.0" => "&lt;0.1".to_owned(),
            (_, share) => share,
        };
        let _ = write!(
            html,
            "<tr><th scope=\"row\">{label}</th><td class=\"track\"><div class=\"bar n{}\" \
             style=\"width:{}%\"></div></td><td>{}</td><td class=\"share\">{share}%</td></tr>",
            count.min(&1),
            percent(*count, longest),
            grouped(*count),
        );
    }
    html + "</table></section>\n"
}

fn percent(part: u64, whole: u64) -> String {
    let tenths = (part * 1000 + whole / 2) / whole;
    format!("{}.{}", tenths / 10, tenths % 10)
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
