//! Made-up text that compresses as prose does, and is the same in every run.

const VOCABULARY: usize = 8192;
const CONSONANTS: &[u8] = b"bcdfghlmnnprrssttvw";
const VOWELS: &[u8] = b"aaeeeiioou";

pub(crate) struct Prose {
    state: u64,
    /// The commonest first.
    words: Vec<String>,
}

impl Prose {
    pub(crate) fn new() -> Self {
        let mut prose = Self { state: 1, words: Vec::new() };
        for rank in 0..VOCABULARY {
            let syllables = 1 + rank.max(1).ilog2() as usize / 4 + prose.below(2);
            let letters = [CONSONANTS, VOWELS].into_iter().cycle().take(2 * syllables);
            let word = letters.map(|set| char::from(set[prose.below(set.len())])).collect();
            prose.words.push(word);
        }
        prose
    }

    /// The next number of a linear congruential generator.
    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.state >> 33) as usize % bound
    }

    /// By Zipf's law: each doubling of the rank is as likely as the last.
    pub(crate) fn word(&mut self) -> String {
        let least = 1 << self.below(VOCABULARY.ilog2() as usize);
        let rank = least + self.below(least);
        self.words[rank].clone()
    }

    pub(crate) fn sentence(&mut self, words: usize) -> String {
        (0..words).map(|_| self.word()).collect::<Vec<_>>().join(" ") + "."
    }

    /// Markdown of a little more than `bytes`.
    pub(crate) fn text(&mut self, bytes: usize) -> String {
        let mut text = String::new();
        while text.len() < bytes {
            let (start, words) = match self.below(8) {
                0 => ("\n## ", 3),
                1 | 2 => ("- ", 8),
                _ => ("", 6 + self.below(14)),
            };
            text.extend([start, &self.sentence(words), "\n"]);
        }
        text
    }
}
