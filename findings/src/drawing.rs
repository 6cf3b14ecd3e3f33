//! Draws a graph in Graphviz's DOT language as SVG, without Graphviz.

use std::fmt::Write;

use layout::core::color::Color;
use layout::core::format::{ClipHandle, RenderBackend};
use layout::core::geometry::Point;
use layout::core::style::StyleAttr;
use layout::gv::parser::ast::Stmt;
use layout::gv::{DotParser, GraphBuilder};

/// The layout's time grows much faster than the graph.
const MOST_STATEMENTS: usize = 1500;
const MOST_OPTIMISED_STATEMENTS: usize = 200;
const MARGIN: f64 = 8.;
const ARROWHEAD: f64 = 9.;

/// Why a graph was not drawn.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undrawable {
    /// It is not DOT, or has nested graphs.
    #[error("not a plain DOT graph: {0}")]
    Syntax(String),
    /// It would take too long.
    #[error("it has more than {MOST_STATEMENTS} nodes and edges")]
    TooLarge,
}

/// `text` as a DOT string, with its quotes.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace(['\n', '\r', '\0'], r"\n"))
}

/// An `<svg>` element on a white ground. It has no ids, styles or scripts, so a page may hold many.
pub fn svg(dot: &str) -> Result<String, Undrawable> {
    let nested = || Undrawable::Syntax("it has nested graphs".into());
    // The parser recurses.
    if dot.matches("subgraph").count() > MOST_OPTIMISED_STATEMENTS {
        return Err(nested());
    }
    let graph = DotParser::new(dot).process().map_err(Undrawable::Syntax)?;
    let statements = &graph.list.list;
    if statements.iter().any(|statement| matches!(statement, Stmt::SubGraph(_))) {
        return Err(nested());
    }
    if statements.len() > MOST_STATEMENTS {
        return Err(Undrawable::TooLarge);
    }
    let mut builder = GraphBuilder::new();
    builder.visit_graph(&graph);
    let (mut graph, mut canvas) = (builder.get(), Canvas::default());
    if graph.num_nodes() > 0 {
        graph.do_it(false, statements.len() > MOST_OPTIMISED_STATEMENTS, false, &mut canvas);
    }
    Ok(canvas.finish())
}

/// Stands in for the layout's own writer, which has only black text, and ids that clash within a page.
#[derive(Default)]
struct Canvas {
    elements: String,
    /// The lowest and the highest corner.
    bounds: Option<(Point, Point)>,
    /// The centre of the last shape, if that is dark.
    dark_centre: Option<Point>,
}

impl Canvas {
    fn cover(&mut self, centre: Point, size: Point) {
        let (from, to) = (centre.sub(size.scale(0.5)), centre.add(size.scale(0.5)));
        let (low, high) = self.bounds.get_or_insert((from, to));
        *low = Point::new(low.x.min(from.x), low.y.min(from.y));
        *high = Point::new(high.x.max(to.x), high.y.max(to.y));
    }

    fn shape(&mut self, opening: &str, centre: Point, size: Point, look: &StyleAttr) {
        self.cover(centre, size);
        let fill = look.fill_color.unwrap_or_else(Color::transparent).to_web_color();
        self.dark_centre = (fill == "#000000ff").then_some(centre);
        _ = writeln!(self.elements, r#"<{opening} fill="{fill}" {}/>"#, stroke(look));
    }

    fn arrowhead(&mut self, tip: Point, from: Point, look: &StyleAttr) {
        let back = from.sub(tip).scale(ARROWHEAD / from.distance_to(tip).max(f64::EPSILON));
        let (base, side) = (tip.add(back), Point::new(-back.y, back.x).scale(0.4));
        let corners = [tip, base.add(side), base.sub(side)].map(pair).join(" ");
        _ = writeln!(
            self.elements,
            r#"<polygon points="{corners}" fill="{}"/>"#,
            look.line_color.to_web_color()
        );
    }

    fn finish(self) -> String {
        let (low, high) = self.bounds.unwrap_or((Point::zero(), Point::zero()));
        let Point { x, y } = low.sub(Point::splat(MARGIN));
        let Point { x: width, y: height } = high.sub(low).add(Point::splat(2. * MARGIN));
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} viewBox=\"{x:.0} {y:.0} {width:.0} {height:.0}\" \
             font-family=\"sans-serif\" text-anchor=\"middle\">\n\
             <rect x=\"{x:.0}\" y=\"{y:.0}\" {size} fill=\"white\"/>\n{}</svg>\n",
            self.elements
        )
    }
}

impl RenderBackend for Canvas {
    fn draw_rect(
        &mut self,
        at: Point,
        size: Point,
        look: &StyleAttr,
        _: Option<String>,
        _: Option<ClipHandle>,
    ) {
        let rect =
            format!(r#"rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}""#, at.x, at.y, size.x, size.y);
        self.shape(&rect, at.add(size.scale(0.5)), size, look);
    }

    fn draw_circle(&mut self, centre: Point, size: Point, look: &StyleAttr, _: Option<String>) {
        let (Point { x, y }, radius) = (centre, size.scale(0.5));
        let ellipse = format!(r#"ellipse cx="{x:.1}" cy="{y:.1}" rx="{:.1}" ry="{:.1}""#, radius.x, radius.y);
        self.shape(&ellipse, centre, size, look);
    }

    fn draw_line(&mut self, from: Point, to: Point, look: &StyleAttr, _: Option<String>) {
        _ = writeln!(self.elements, r#"<path d="M{} L{}" {}/>"#, pair(from), pair(to), stroke(look));
    }

    fn draw_text(&mut self, centre: Point, text: &str, look: &StyleAttr) {
        let is_on_dark = self.dark_centre.is_some_and(|dark| dark.distance_to(centre) < 1.);
        let (colour, size) = (if is_on_dark { "white" } else { "black" }, look.font_size as f64);
        let top = centre.y - size * (text.lines().count() as f64 - 1.) / 2.;
        for (row, line) in text.lines().enumerate() {
            let middle = Point::new(centre.x, top + size * row as f64);
            self.cover(middle, Point::new(0.6 * size * line.chars().count() as f64, size));
            let (x, y, line) = (middle.x, middle.y + 0.35 * size, escaped(line));
            _ = writeln!(
                self.elements,
                r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{colour}">{line}</text>"#
            );
        }
    }

    /// `path` holds the start and its control point, then each further point after its control point.
    fn draw_arrow(
        &mut self,
        path: &[(Point, Point)],
        is_dashed: bool,
        (has_tail, has_head): (bool, bool),
        look: &StyleAttr,
        _: Option<String>,
        text: &str,
    ) {
        let &[(start, exit), .., (entry, end)] = path else { return };
        let mut curve = format!("M{} C{}", pair(start), pair(exit));
        for (index, &(control, point)) in path[1..].iter().enumerate() {
            _ = write!(curve, " {}{} {}", if index == 0 { "" } else { "S" }, pair(control), pair(point));
            self.cover(control, Point::zero());
            self.cover(point, Point::zero());
        }
        let dashes = if is_dashed { r#" stroke-dasharray="5""# } else { "" };
        _ = writeln!(self.elements, r#"<path d="{curve}" fill="none" {}{dashes}/>"#, stroke(look));
        if has_tail {
            self.arrowhead(start, exit, look);
        }
        if has_head {
            self.arrowhead(end, entry, look);
        }
        self.draw_text(path[path.len() / 2].1, text, look);
    }

    fn create_clip(&mut self, _: Point, _: Point, _: usize) -> ClipHandle {
        0
    }
}

fn pair(point: Point) -> String {
    format!("{:.1},{:.1}", point.x, point.y)
}

fn stroke(look: &StyleAttr) -> String {
    format!(r#"stroke="{}" stroke-width="{}""#, look.line_color.to_web_color(), look.line_width)
}

/// XML has no way to spell most control characters.
fn escaped(text: &str) -> String {
    let text = text.replace(char::is_control, "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_stay_text_and_show_on_black() {
        let label = quoted("<b> \"&\\");
        let drawn =
            svg(&format!("digraph g {{ 1 [fillcolor=black, label={label}]; a -> 1; 1 -> 1 }}")).unwrap();
        assert!(drawn.contains(r#"fill="white">&lt;b&gt; "&amp;\</text>"#), "{drawn}");
        assert!(drawn.contains(r#"fill="black">a</text>"#), "{drawn}");
        assert_eq!((drawn.matches("<ellipse").count(), drawn.matches("<polygon").count()), (2, 2));
    }

    #[test]
    fn an_empty_graph_is_drawn_and_a_bad_or_huge_one_refused() {
        assert!(svg("digraph g {\n}\n").unwrap().starts_with("<svg"));
        assert!(matches!(svg("digraph g { a -> "), Err(Undrawable::Syntax(_))));
        assert_eq!(svg(&format!("digraph g {{ {} }}", "a -> b; ".repeat(2000))), Err(Undrawable::TooLarge));
    }
}
