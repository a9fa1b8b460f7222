//! The details of as many profiles as fit in the page.

use super::line::Line;
use super::profile::ProfilePage;
use super::{Details, Origin, ReportOptions, html};
use crate::control::cancel_point;
use crate::error::Result;

/// Up to here, profiles are plain HTML. Later ones are compressed, and the browser unpacks one when it is opened.
const MAX_PLAIN_BYTES: usize = 200_000;
/// What the page spends around a profile's details.
const ARTICLE_BYTES: usize = 150;
/// Once so many packs have not fitted, the page counts as full.
const MAX_MISFITS: usize = 10;
/// Where profile.html begins a dialect. Users' text cannot hold it, since its `<` is escaped.
const DIALECT_START: &str = "<div class=\"halves\" data-dialect=";
/// gzip looks 32 kB back. A pack is closed while one dialect of all its profiles still takes less.
const MAX_PIECE_BYTES: usize = 16_000;

#[derive(Default)]
pub(super) struct Articles {
    pub all: Vec<Article>,
    pub packs: Vec<String>,
    bytes: usize,
    misfits: usize,
}

pub(super) struct Article {
    pub id: i64,
    /// The names that a search finds, one to a line.
    pub names: String,
    /// Empty if it is packed.
    pub html: String,
    /// The position of its pack.
    pub pack: Option<usize>,
}

impl Articles {
    /// Takes the profiles in the order of their `lines`, as far as they fit in `room` bytes.
    pub fn new(
        origin: &Origin,
        lines: &mut [Line],
        options: &ReportOptions,
        room: usize,
        mut details: impl FnMut(i64) -> Result<Details>,
    ) -> Result<Self> {
        let (mut articles, mut waiting, mut piece_bytes) = (Self::default(), Vec::new(), 0);
        for line in lines.iter() {
            cancel_point();
            let details = details(line.summary.id)?;
            let page = ProfilePage::new(origin, line, &details, &options.dialects);
            let article =
                Article { id: line.summary.id, names: page.names(), html: html::rendered(&page)?, pack: None };
            if waiting.is_empty() && articles.bytes + article.size() <= MAX_PLAIN_BYTES {
                articles.bytes += article.size();
                articles.all.push(article);
                continue;
            }
            piece_bytes += article.html.len() / (options.dialects.len() + 1);
            waiting.push(article);
            if piece_bytes >= MAX_PIECE_BYTES {
                articles.pack(std::mem::take(&mut waiting), room);
                piece_bytes = 0;
            }
            if articles.misfits == MAX_MISFITS {
                break;
            }
        }
        articles.pack(waiting, room);
        let mut shown = articles.all.iter().peekable();
        lines.iter_mut().for_each(|line| line.has_details = shown.next_if(|it| it.id == line.summary.id).is_some());
        Ok(articles)
    }

    /// A profile's dialects share its names, and a dialect's profiles share its wording. So a pack holds the first piece of
    /// each profile, then each one's second, and so on, with NULs between them.
    fn pack(&mut self, mut articles: Vec<Article>, room: usize) {
        let pieces: Vec<_> = articles.iter().map(|article| pieces(&article.html)).collect();
        let Some(most) = pieces.iter().map(Vec::len).max() else { return };
        let by_turns =
            (0..most).flat_map(|turn| pieces.iter().map(move |own| own.get(turn).copied().unwrap_or_default()));
        let pack = html::packed(&by_turns.collect::<Vec<_>>().join("\0"));
        for article in &mut articles {
            (article.html, article.pack) = (String::new(), Some(self.packs.len()));
        }
        let size = pack.len() + articles.iter().map(Article::size).sum::<usize>();
        if self.bytes + size > room {
            self.misfits += 1;
            return;
        }
        self.bytes += size;
        self.packs.push(pack);
        self.all.extend(articles);
    }
}

impl Article {
    fn size(&self) -> usize {
        self.html.len() + html::escaped_size(&self.names) + ARTICLE_BYTES
    }
}

fn pieces(html: &str) -> Vec<&str> {
    let starts: Vec<_> = [0].into_iter().chain(memchr::memmem::find_iter(html.as_bytes(), DIALECT_START)).collect();
    let ends = starts.iter().skip(1).copied().chain([html.len()]);
    starts.iter().zip(ends).map(|(&start, end)| &html[start..end]).collect()
}
