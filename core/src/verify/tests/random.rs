//! Seeded graphs, judged against a search of every block in every state.

use super::{apply, problems, source};

#[derive(Clone, Copy, PartialEq)]
enum Action {
    Use,
    Destroy,
    Take,
}

/// Block 0 receives an owned value and the last block returns. Each block jumps to its successors.
struct Graph {
    successors: Vec<Vec<usize>>,
    actions: Vec<Vec<Action>>,
}

impl Graph {
    fn random(random: &mut fastrand::Rng) -> Graph {
        let blocks = random.usize(2..8);
        let successors = (0..blocks).map(|block| match blocks - block {
            1 => vec![],
            _ if random.bool() => vec![block + 1],
            _ => vec![block + 1, random.usize(1..blocks)],
        });
        let successors = successors.collect();
        let mut actions = |_| {
            (0..2)
                .filter_map(|_| {
                    [Action::Use, Action::Destroy, Action::Take]
                        .get(random.usize(..14))
                        .copied()
                })
                .collect()
        };
        Graph {
            successors,
            actions: (0..blocks).map(&mut actions).collect(),
        }
    }

    fn text(&self) -> String {
        let mut body = String::new();
        for (block, (successors, actions)) in self.successors.iter().zip(&self.actions).enumerate()
        {
            body += &format!(
                "bb{block}{}:\n",
                if block == 0 { "(%0 : @owned $C)" } else { "" }
            );
            body.extend(actions.iter().map(|action| match action {
                Action::Use => " fix_lifetime %0\n",
                Action::Destroy => " destroy_value %0\n",
                Action::Take => " call @take(%0)\n",
            }));
            body += &match successors[..] {
                [next] => format!(" br bb{next}\n"),
                [yes, no] => format!(
                    " cond_br undef, yes{block}, no{block}\nyes{block}:\n br bb{yes}\nno{block}:\n br bb{no}\n"
                ),
                _ => " done".into(),
            };
        }
        source("(@owned C) -> ()", &body)
    }

    fn is_valid(&self) -> bool {
        let (mut pending, mut seen) = (vec![(0, true)], Vec::new());
        while let Some((block, mut is_alive)) = pending.pop() {
            if seen.contains(&(block, is_alive)) {
                continue;
            }
            seen.push((block, is_alive));
            for &action in &self.actions[block] {
                if !is_alive {
                    return false;
                }
                is_alive = action == Action::Use;
            }
            if is_alive && self.successors[block].is_empty() {
                return false;
            }
            pending.extend(self.successors[block].iter().map(|&next| (next, is_alive)));
        }
        true
    }
}

#[test]
fn verdicts_match_and_one_repair_makes_any_lifetime_right() {
    let mut random = fastrand::Rng::with_seed(4);
    let mut valid = 0;
    for _ in 0..600 {
        let graph = Graph::random(&mut random);
        let text = graph.text();
        let (_, found) = problems(&text);
        assert_eq!(found.is_empty(), graph.is_valid(), "{found:#?}\n{text}");
        valid += usize::from(found.is_empty());
        if let Some(problem) = found.first() {
            let repaired = apply(&text, problem.repair.as_ref().expect("a repair"));
            assert_eq!(problems(&repaired).1, [], "{text}\n{repaired}");
        }
    }
    assert!(
        (30..570).contains(&valid),
        "{valid} of the graphs are valid"
    );
}
