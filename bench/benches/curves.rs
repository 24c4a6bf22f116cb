//! Encoding and decoding beside the peers, on one thread. Arguments select cases by name.

mod any_size;

use std::array;
use std::fmt::Debug;
use std::hint::black_box;

use curvefold::internal::Backend;
use curvefold::{Coordinate, Curve, Key};
use curvefold_bench::race;
use hakmem::{Hilbert2, Hilbert3, Morton2};
use hilbert_index::{FromHilbertIndex, ToHilbertIndex};
use space_time::zorder::z_3::Z3;
use space_time::zorder::z_n::ZN;

const IN_CACHE: usize = 1 << 14;
const IN_MEMORY: usize = 1 << 24;

trait Number: Copy + Default + PartialEq + TryFrom<u64, Error: Debug> + 'static {}
impl<T: Copy + Default + PartialEq + TryFrom<u64, Error: Debug> + 'static> Number for T {}

/// An implementation with its own random points, in the types that it prefers.
struct Contender {
    name: String,
    /// Encodes if given `true`, and else decodes.
    run: Box<dyn FnMut(bool)>,
}

#[derive(Clone, Copy)]
struct Workload {
    curve: Curve,
    rows: usize,
}

impl Workload {
    fn columns<C: Number, K: Number, const N: usize>(
        self,
        name: &str,
        encode: impl Fn([&[C]; N], &mut [K]) + 'static,
        decode: impl Fn(&[K], [&mut [C]; N]) + 'static,
    ) -> Contender {
        let mut random = fastrand::Rng::with_seed(1891);
        let mut coordinate = || C::try_from(random.u64(..) >> (64 - self.curve.bits())).unwrap();
        let mut points: [Vec<C>; N] =
            array::from_fn(|_| (0..self.rows).map(|_| coordinate()).collect());
        let mut keys = vec![K::default(); self.rows];

        let original = points.clone();
        encode(points.each_ref().map(|column| &column[..]), &mut keys);
        points.iter_mut().for_each(|column| column.fill(C::default()));
        decode(&keys, points.each_mut().map(|column| &mut column[..]));
        assert!(points == original, "{name} does not decode its own keys");

        let run = move |to_key| match to_key {
            true => encode(points.each_ref().map(|column| &column[..]), black_box(&mut keys)),
            false => decode(&keys, black_box(points.each_mut().map(|column| &mut column[..]))),
        };
        Contender { name: name.to_owned(), run: Box::new(run) }
    }

    /// A loop over calls for one point, which the compiler is free to vectorise.
    fn looped<C: Number, K: Number, const N: usize>(
        self,
        name: &str,
        encode: impl Fn([C; N]) -> K + 'static,
        decode: impl Fn(K) -> [C; N] + 'static,
    ) -> Contender {
        let encode_all = move |points: [&[C]; N], keys: &mut [K]| {
            let points = points.map(|column| &column[..keys.len()]);
            for (row, key) in keys.iter_mut().enumerate() {
                *key = encode(array::from_fn(|axis| points[axis][row]));
            }
        };
        let decode_all = move |keys: &[K], points: [&mut [C]; N]| {
            let points = points.map(|column| &mut column[..keys.len()]);
            for (row, &key) in keys.iter().enumerate() {
                let point = decode(key);
                (0..N).for_each(|axis| points[axis][row] = point[axis]);
            }
        };
        self.columns(name, encode_all, decode_all)
    }

    /// Calls for one point that are kept apart, as they are amid other work.
    fn singly<C: Number, K: Number, const N: usize>(
        self,
        name: &str,
        encode: impl Fn([C; N]) -> K + 'static,
        decode: impl Fn(K) -> [C; N] + 'static,
    ) -> Contender {
        self.looped(name, move |point| black_box(encode(point)), move |key| decode(black_box(key)))
    }

    fn ours<C: Coordinate + Number, K: Key + Number, const N: usize>(self) -> Contender {
        self.columns::<C, K, N>(
            "curvefold",
            move |points, keys| self.curve.encode_columns(&points, keys).unwrap(),
            move |keys, mut points| self.curve.decode_columns(keys, &mut points).unwrap(),
        )
    }

    /// Points that lie as `x0 y0 x1 y1 …`.
    fn ours_interleaved(self) -> Contender {
        let Self { curve, rows } = self;
        let mut random = fastrand::Rng::with_seed(1891);
        let coordinate = |_| random.u32(..) >> (32 - curve.bits());
        let mut points = Vec::from_iter((0..rows * curve.axes()).map(coordinate));
        let mut keys = vec![0u64; rows];
        let run = move |to_key| match to_key {
            true => curve.encode_points(&points, black_box(&mut keys)).unwrap(),
            false => curve.decode_points(&keys, black_box(&mut points)).unwrap(),
        };
        Contender { name: "curvefold".into(), run: Box::new(run) }
    }

    fn ours_singly<const N: usize>(self) -> Contender {
        let curve = black_box(self.curve);
        let decode = move |key: u64| {
            let mut point = [0u32; N];
            curve.decode(key, &mut point).unwrap();
            point
        };
        self.singly("curvefold", move |point| curve.encode(&point).unwrap(), decode)
    }

    /// The floor that memory sets: the same bytes in and out, and no curve.
    fn pack<const N: usize>(self) -> Contender {
        self.looped(
            "packing",
            |point: [u32; N]| {
                (0..N).map(|i| u64::from(point[i]) << (64 / N * i)).fold(0, |a, b| a | b)
            },
            |key| array::from_fn(|i| (key >> (64 / N * i) & (u64::MAX >> (64 - 64 / N))) as u32),
        )
    }

    fn pack_16(self) -> Contender {
        let pack = |[x, y]: [u16; 2]| u32::from(x) | u32::from(y) << 16;
        self.looped("packing", pack, |key| [key as u16, (key >> 16) as u16])
    }

    fn hilbert_index<const N: usize>(self) -> Contender {
        let bits = self.curve.bits() as usize;
        let encode = move |point: [usize; N]| point.to_hilbert_index(bits);
        self.looped("hilbert_index", encode, move |key: usize| key.from_hilbert_index(bits))
    }
}

macro_rules! hakmem_columns {
    ($work:expr, $curve:ty, $($axis:ident),+) => {
        $work.columns(
            "hakmem",
            |[$($axis),+], keys| <$curve>::encode_columns($($axis,)+ keys),
            |keys, [$($axis),+]| <$curve>::decode_columns(keys, $($axis),+),
        )
    };
}

fn fast_hilbert_encode([x, y]: [u32; 2]) -> u64 {
    fast_hilbert::xy2h(x, y, 32)
}

fn fast_hilbert_decode(key: u64) -> [u32; 2] {
    fast_hilbert::h2xy(key, 32).into()
}

fn morton_3d(work: Workload) -> Vec<Contender> {
    vec![
        work.ours::<u32, u64, 3>(),
        work.looped(
            "zorder",
            |point: [u32; 3]| zorder::index_of(point) as u64,
            |key| zorder::coord_of(u128::from(key)),
        ),
        work.looped(
            "space-time",
            |[x, y, z]: [u32; 3]| Z3::split(x) | Z3::split(y) << 1 | Z3::split(z) << 2,
            |key| [Z3::combine(key), Z3::combine(key >> 1), Z3::combine(key >> 2)],
        ),
        work.pack::<3>(),
    ]
}

fn case(name: &str, curve: Curve, sizes: &[usize], contenders: fn(Workload) -> Vec<Contender>) {
    for &rows in sizes {
        let name = format!("{name}, {}", if rows == IN_CACHE { "16K" } else { "16M" });
        report(&name, rows, || contenders(Workload { curve, rows }));
    }
}

/// Prints each peer's time over ours, which is the first contender.
fn report(name: &str, rows: usize, contenders: impl FnOnce() -> Vec<Contender>) {
    let mut filters = std::env::args().skip(1).filter(|arg| arg != "--bench");
    if !filters.all(|filter| name.contains(&filter)) {
        return;
    }
    let mut contenders = contenders();
    let [encode, decode] = [true, false].map(|to_key| {
        let mut runs: Vec<_> = contenders.iter_mut().map(|c| || (c.run)(to_key)).collect();
        race(&mut runs.iter_mut().map(|run| run as &mut dyn FnMut()).collect::<Vec<_>>())
    });
    let nanoseconds = |times: &[f64]| times[0] * 1e9 / rows as f64;
    print!("{name:36} {:6.2} / {:6.2} ns", nanoseconds(&encode), nanoseconds(&decode));
    for (i, peer) in contenders.iter().enumerate().skip(1) {
        print!("   {} {:.2}× / {:.2}×", peer.name, encode[i] / encode[0], decode[i] / decode[0]);
    }
    println!();
}

fn main() {
    let hilbert = |axes, bits| Curve::hilbert(axes, bits).unwrap();
    let morton = |axes, bits| Curve::morton(axes, bits).unwrap();
    let (small, both) = (&[IN_CACHE], &[IN_CACHE, IN_MEMORY]);
    println!(
        "kernels: {}. Encode / decode: our time a point, then each peer's time over ours.",
        Backend::best().name()
    );

    case("Hilbert 2 × 32", hilbert(2, 32), both, |w| {
        vec![w.ours::<u32, u64, 2>(), hakmem_columns!(w, Hilbert2<u64>, x, y), w.pack::<2>()]
    });
    case("Hilbert 2 × 31", hilbert(2, 31), small, |w| {
        let full = Workload { curve: Curve::hilbert(2, 32).unwrap(), ..w }.ours::<u32, u64, 2>();
        vec![w.ours::<u32, i64, 2>(), Contender { name: "our 2 × 32".into(), ..full }]
    });
    case("Hilbert 2 × 16", hilbert(2, 16), both, |w| {
        vec![w.ours::<u16, u32, 2>(), hakmem_columns!(w, Hilbert2<u32>, x, y), w.pack_16()]
    });
    case("Hilbert 3 × 21", hilbert(3, 21), both, |w| {
        vec![w.ours::<u32, u64, 3>(), hakmem_columns!(w, Hilbert3<u64>, x, y, z), w.pack::<3>()]
    });
    case("Hilbert 2 × 32, interleaved", hilbert(2, 32), both, |w| {
        let columns = Contender { name: "our columns".into(), ..w.ours::<u32, u64, 2>() };
        vec![w.ours_interleaved(), columns, w.pack::<2>()]
    });
    case("Hilbert 3 × 21, interleaved", hilbert(3, 21), both, |w| {
        let columns = Contender { name: "our columns".into(), ..w.ours::<u32, u64, 3>() };
        vec![w.ours_interleaved(), columns, w.pack::<3>()]
    });
    case("Hilbert 4 × 16", hilbert(4, 16), small, |w| {
        vec![w.ours::<u16, u64, 4>(), w.hilbert_index::<4>()]
    });
    case("Hilbert 8 × 8", hilbert(8, 8), small, |w| {
        vec![w.ours::<u8, u64, 8>(), w.hilbert_index::<8>()]
    });
    case("Hilbert 5 × 12", hilbert(5, 12), small, |w| {
        vec![w.ours::<u16, u64, 5>(), w.hilbert_index::<5>()]
    });
    case("Hilbert 3 × 40", hilbert(3, 40), small, |w| vec![w.ours::<u64, u128, 3>()]);
    case("Hilbert 8 × 16", hilbert(8, 16), small, |w| {
        let lindel =
            w.looped::<u16, u128, 8>("lindel", lindel::hilbert_encode, lindel::hilbert_decode);
        vec![w.ours::<u16, u128, 8>(), lindel]
    });
    case("Morton 2 × 32", morton(2, 32), both, |w| {
        vec![w.ours::<u32, u64, 2>(), hakmem_columns!(w, Morton2<u64>, x, y), w.pack::<2>()]
    });
    case("Morton 3 × 21", morton(3, 21), both, morton_3d);
    for backend in Backend::available() {
        let name = format!("Hilbert 2 × 32 on {}", backend.name());
        case(&name, hilbert(2, 32).with_backend(backend), small, |w| {
            let peer = w.looped("fast_hilbert", fast_hilbert_encode, fast_hilbert_decode);
            vec![w.ours::<u32, u64, 2>(), peer]
        });
    }
    case("Hilbert 2 × 32, one point", hilbert(2, 32), small, |w| {
        let encode = |[x, y]: [u64; 2]| Hilbert2::encode(x, y).index();
        let hakmem = w.singly("hakmem", encode, |key| Hilbert2::from_index(key).decode().into());
        vec![
            w.ours_singly::<2>(),
            hakmem,
            w.singly("fast_hilbert", fast_hilbert_encode, fast_hilbert_decode),
        ]
    });
    case("Hilbert 3 × 21, one point", hilbert(3, 21), small, |w| {
        let encode = |[x, y, z]: [u64; 3]| Hilbert3::encode(x, y, z).index();
        vec![
            w.ours_singly::<3>(),
            w.singly("hakmem", encode, |key| Hilbert3::from_index(key).decode().into()),
        ]
    });
    any_size::run();
}
