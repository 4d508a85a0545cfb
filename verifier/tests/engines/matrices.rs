//! The matrices and their invariants.

use fastrand::Rng;
use netwright_verifier::Limits;
use netwright_verifier::invariants::{self, BigInt, Kind, Vector};
use netwright_verifier::matrix::Matrix;

use crate::nets::{net, random_net};

#[test]
fn the_incidence_matrix_forgets_self_loops() {
    let net = net(&[0, 0, 0], &[(&[(0, 2), (1, 1)], &[(1, 1), (2, 3)])]);
    assert_eq!(
        Matrix::ALL.map(|matrix| matrix.row(&net, &net.transitions[0])),
        [[2, 1, 0], [0, 1, 3], [-2, 0, 3]]
    );
}

fn cancels(rows: &[Vec<i128>], vector: &Vector) -> bool {
    let column = |at: usize| vector.iter().map(|(row, weight)| weight * rows[*row][at]).sum::<BigInt>();
    (0..rows.first().map_or(0, Vec::len)).all(|at| column(at) == BigInt::ZERO)
}

/// Tries every vector of weights from 0 to 2.
fn assert_are_the_minimal_ones(rows: &[Vec<i128>], vectors: &[Vector]) {
    let support = |vector: &Vector| vector.iter().fold(0_u64, |all, (row, _)| all | 1 << row);
    for (at, vector) in vectors.iter().enumerate() {
        assert!(cancels(rows, vector) && vector.iter().all(|(_, weight)| *weight > BigInt::ZERO));
        assert!(
            vectors.iter().enumerate().all(|(other, it)| other == at || support(it) & !support(vector) != 0)
        );
    }
    for code in 1..3_u32.pow(rows.len() as u32) {
        let weights = (0..rows.len()).map(|row| (row, code / 3_u32.pow(row as u32) % 3));
        let tried: Vector = weights.filter(|it| it.1 > 0).map(|(row, weight)| (row, weight.into())).collect();
        let inside = vectors.iter().map(support).filter(|it| it & !support(&tried) == 0);
        assert!(!cancels(rows, &tried) || inside.fold(0, |all, it| all | it) == support(&tried));
    }
}

#[test]
fn the_minimal_invariants_are_all_found() {
    let mut found = 0;
    for seed in 0..400 {
        let net = random_net(&mut Rng::with_seed(seed));
        if net.places.len().max(net.transitions.len()) <= 6 {
            let rows: Vec<_> = net.transitions.iter().map(|it| Matrix::Incidence.row(&net, it)).collect();
            let columns: Vec<_> =
                (0..net.places.len()).map(|at| rows.iter().map(|row| row[at]).collect()).collect();
            let places = invariants::of_places(&net, &Limits::default()).unwrap().vectors;
            let transitions = invariants::of_transitions(&net, &Limits::default()).unwrap().vectors;
            found += places.len().min(transitions.len());
            assert_are_the_minimal_ones(&columns, &plain(places, |id| id.index()));
            assert_are_the_minimal_ones(&rows, &plain(transitions, |id| id.index()));
        }
    }
    assert!(found > 50);
}

fn plain<Id>(vectors: Vec<Vector<Id>>, index: fn(Id) -> usize) -> Vec<Vector> {
    vectors.into_iter().map(|it| it.into_iter().map(|(id, weight)| (index(id), weight)).collect()).collect()
}

#[test]
fn weights_may_outgrow_any_word() {
    let big = 1 << 60;
    let chain =
        net(&[1, 0, 0, 0], &[(&[(0, 1)], &[(1, big)]), (&[(1, 1)], &[(2, big)]), (&[(2, 1)], &[(3, big)])]);
    let found = invariants::of_places(&chain, &Limits::default()).unwrap();
    assert_eq!(invariants::total(&chain, &found.vectors[0]), BigInt::from(big).pow(3));
}

#[test]
fn too_many_minimal_invariants_give_way_to_a_basis() {
    // A ring of 40 forks and joins has one minimal invariant for each way round it.
    let pair = |stage: usize| [(stage % 40 * 2, 1), (stage % 40 * 2 + 1, 1)];
    let arcs: Vec<_> = (0..40).map(|stage| (pair(stage), pair(stage + 1))).collect();
    let ring = net(&[0; 80], &arcs.iter().map(|(from, to)| (&from[..], &to[..])).collect::<Vec<_>>());
    let found = invariants::of_places(&ring, &Limits::default()).unwrap();
    assert_eq!((found.kind, found.vectors.len()), (Kind::Basis, 41));
    let rows: Vec<_> = ring.transitions.iter().map(|it| Matrix::Incidence.row(&ring, it)).collect();
    let columns: Vec<_> = (0..80).map(|at| rows.iter().map(|row| row[at]).collect()).collect();
    assert!(plain(found.vectors, |id| id.index()).iter().all(|vector| cancels(&columns, vector)));
}
