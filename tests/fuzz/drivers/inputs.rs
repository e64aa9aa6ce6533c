//! Geometry and parameters that are mostly sound, and sometimes as bad as can be.

use std::sync::Arc;

use arbitrary::Unstructured;
use sinew::geometry::{Attribute, Domain, Geometry, Winding};
use sinew::params::{Param, Params, Table, ValueType};

use super::view;

const EXTREMES: [f64; 12] = [0.0, 1.0, -1.0, 1e-30, 1e-12, 1e-6, 1e-3, 30.0, 1e4, 9e9, 9e11, 1e30];
const ATTRIBUTES: [(&str, usize); 14] = [
    ("tpose", 3),
    ("reference", 3),
    ("materialW", 3),
    ("tangent", 3),
    ("orient", 4),
    ("muscle_id", 1),
    ("name", 0),
    ("id", 1),
    ("clumpid", 1),
    ("guides", 2),
    ("weights", 2),
    ("guide_u", 2),
    ("skin_weight", 1),
    ("fill", 1),
];

/// Once the bytes run out, each choice is the first, which is the harmless one.
pub struct Dice<'a>(pub Unstructured<'a>);

impl Dice<'_> {
    pub fn below(&mut self, count: usize) -> usize {
        self.0.int_in_range(0..=count.max(1) - 1).unwrap_or(0)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    /// From 0 to 1.
    pub fn share(&mut self) -> f64 {
        self.below(256) as f64 / 255.0
    }

    pub fn number(&mut self) -> f64 {
        if self.one_in(4) { self.pick(&EXTREMES) } else { self.share() }
    }

    /// The points as they are, nudged, moved or ruined.
    pub fn moved(&mut self, points: &[[f64; 3]]) -> Vec<[f64; 3]> {
        let mut points = points.to_vec();
        for _ in 0..self.below(3) {
            let (axis, amount, count) = (self.below(3), self.number(), points.len());
            let (one, other) = (self.below(count), self.below(count));
            match self.below(if count == 0 { 1 } else { 10 }) {
                0..3 => points.iter_mut().for_each(|point| point[axis] += 0.05 * amount),
                3 => points.iter_mut().for_each(|point| point[axis] += amount * point[(axis + 1) % 3]),
                4 => points.iter_mut().for_each(|point| point[axis] *= amount),
                5 => points.iter_mut().for_each(|point| *point = point.map(|value| value * amount)),
                6 => points[one] = points[other],
                7 => points[one][axis] += amount,
                8 => points[one.min(other)..one.max(other)].fill([amount; 3]),
                _ => points[one][axis] = self.pick(&[0.0, -0.0, 1e-320, f64::NAN, f64::INFINITY]),
            }
        }
        points
    }

    pub fn params(&mut self, kind: &str) -> Params {
        let (mut params, table) = (Params::new(kind).unwrap(), Table::of(kind).unwrap().params);
        for _ in 0..self.below(5) {
            let param = &table[self.below(table.len())];
            let (name, text) =
                (param.name(), self.pick(&["", "*", "0", "a", "(a*)*b", "(", "name", "tangent", "orient"]));
            // What is out of range is refused here, and leaves the others.
            let _ = match param.value_type {
                ValueType::Vector => params.set_vector(name, [(); 3].map(|()| self.value(param))),
                ValueType::Choice => params.set_text(name, self.pick(&param.choices().collect::<Vec<_>>())),
                ValueType::Text | ValueType::Names => params.set_text(name, text),
                ValueType::Geometry => {
                    self.any(kind).map_or(Ok(()), |shape| params.set_geometry(name, Arc::new(shape)))
                }
                _ if self.one_in(6) => params.set_for_part(name, text, self.value(param)),
                _ => params.set(name, self.value(param)),
            };
        }
        params
    }

    fn value(&mut self, param: &Param) -> f64 {
        let value = match self.below(5) {
            0 => param.default[0] * 2.0 * self.share(),
            1 => 0.03 * self.share(),
            2 => param.min,
            3 => param.max,
            _ => self.number(),
        };
        if matches!(param.value_type, ValueType::Integer | ValueType::Toggle) { value.round() } else { value }
    }

    /// `kind` is what its paint is for.
    pub fn any(&mut self, kind: &str) -> Option<Geometry> {
        let shape = self.pick(&[Shape::Rod, Shape::Sheet, Shape::Curves, Shape::Tets, Shape::Soup]);
        self.geometry(shape, kind)
    }

    pub fn mostly(&mut self, shape: Shape, kind: &str) -> Option<Geometry> {
        if self.one_in(6) { self.any(kind) } else { self.geometry(shape, kind) }
    }

    fn geometry(&mut self, shape: Shape, kind: &str) -> Option<Geometry> {
        let size = 1 + self.below(4);
        let Raw { points, mut faces } = if shape == Shape::Soup { self.soup() } else { shape.raw(size) };
        for _ in 0..if self.one_in(3) && !faces.is_empty() { 1 + self.below(4) } else { 0 } {
            let (face, point) = (self.below(faces.len()), self.below(points.len() + 1) as i32);
            match self.below(5) {
                0 => faces[face].reverse(),
                1 => faces.push(faces[face].clone()),
                2 if faces.len() > 1 => drop(faces.remove(face)),
                3 => faces[face].push(point),
                _ => faces[face][0] = point,
            }
        }
        let mut geometry = shape.made(&Raw { points: self.moved(&points), faces })?;
        for _ in 0..self.below(3) {
            self.paint(&mut geometry, kind);
        }
        Some(geometry)
    }

    fn soup(&mut self) -> Raw {
        let points: Vec<_> = (0..self.below(12)).map(|_| [(); 3].map(|()| self.below(4) as f64 / 20.0)).collect();
        let faces =
            (0..self.below(12)).map(|_| (0..3 + self.below(4)).map(|_| self.below(points.len()) as i32).collect());
        Raw { faces: faces.collect(), points }
    }

    fn paint(&mut self, geometry: &mut Geometry, kind: &str) {
        let table = Table::of(kind).unwrap().params;
        let param = Some(&table[self.below(table.len())]).filter(|param| param.paintable && !self.one_in(3));
        let (name, width) = param.map_or_else(|| self.pick(&ATTRIBUTES), |param| (param.name(), 1));
        let domains = [(Domain::Point, geometry.points().len()), (Domain::Primitive, geometry.primitive_count())];
        let ((domain, count), run) = (self.pick(&domains), 1 + self.below(20));
        let pair = [(); 2].map(|()| if let Some(param) = param { self.value(param) } else { self.number() });
        let attribute = match width {
            0 => Attribute::Text {
                labels: vec!["a".into(), self.pick(&["b", "", "a"]).into()],
                indices: (0..count).map(|index| (index / run % 2) as i32).collect(),
            },
            3 if domain == Domain::Point => {
                Attribute::Numbers { width, values: self.moved(&points_of(geometry)).concat() }
            }
            _ => Attribute::Numbers { width, values: (0..count * width).map(|index| pair[index / run % 2]).collect() },
        };
        let _ = geometry.set_attribute(domain, name, attribute);
    }
}

pub fn points_of(geometry: &Geometry) -> Vec<[f64; 3]> {
    geometry.points().iter().map(|point| point.to_array()).collect()
}

/// All lie along X, in about the same tenth of a metre.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Rod,
    Sheet,
    Curves,
    Tets,
    Soup,
}

pub struct Raw {
    pub points: Vec<[f64; 3]>,
    faces: Vec<Vec<i32>>,
}

impl Shape {
    pub fn raw(self, size: usize) -> Raw {
        let (rings, step) = (size as i32 + 1, 0.1 / size as f64);
        let around = |place: fn(f64, usize) -> [f64; 2]| -> Vec<[f64; 3]> {
            let ring = |x: f64| (0..4).map(move |corner| (x, place(x, corner))).map(|(x, [y, z])| [x, y, z]);
            (0..rings).flat_map(|index| ring(f64::from(index) * step)).collect()
        };
        let square = around(|_, corner| [[0.0, 0.0], [0.04, 0.0], [0.04, 0.04], [0.0, 0.04]][corner]);
        let sides = |count: i32| {
            let side = move |first: i32, at: i32| {
                vec![first + at, first + (at + 1) % 4, first + 4 + (at + 1) % 4, first + 4 + at]
            };
            (0..rings - 1).flat_map(move |ring| (0..count).map(move |at| side(4 * ring, at)))
        };
        let (points, faces) = match self {
            Self::Sheet => (around(|_, corner| [0.043, 0.02 * corner as f64]), sides(3).collect()),
            Self::Curves => {
                let points = around(|x, corner| [0.04 + 0.01 * corner as f64, 0.02 + 0.1 * x * corner as f64]);
                (points, (0..rings).map(|ring| (4 * ring..4 * ring + 4).collect()).collect())
            }
            Self::Tets => {
                let five = [[0, 1, 3, 4], [2, 1, 3, 6], [5, 1, 4, 6], [7, 3, 4, 6], [1, 3, 4, 6]];
                (square, (0..rings - 1).flat_map(|ring| five.map(|tet| tet.map(|at| at + 4 * ring).to_vec())).collect())
            }
            _ => (square, sides(4).chain([vec![3, 2, 1, 0], (4 * rings - 4..4 * rings).collect()]).collect()),
        };
        Raw { points, faces }
    }

    pub fn made(self, Raw { points, faces }: &Raw) -> Option<Geometry> {
        let counts: Vec<i32> = faces.iter().map(|face| face.len() as i32).collect();
        match self {
            Self::Curves => Geometry::curves(view(points), &counts),
            Self::Tets => Geometry::tets(view(points), &faces.concat()),
            _ => Geometry::mesh(view(points), &counts, &faces.concat(), Winding::CounterClockwise),
        }
        .ok()
    }
}
