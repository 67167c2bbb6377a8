//! Student's t distribution, for whole degrees of freedom.

use std::f64::consts::FRAC_PI_2;

/// The value that is exceeded with probability `tail`, which is below a half.
pub(super) fn critical_value(tail: f64, freedom: u32) -> f64 {
    let (mut low, mut high) = (0.0, FRAC_PI_2);
    for _ in 0..60 {
        let angle = f64::midpoint(low, high);
        *(if central_mass(angle, freedom) < 1.0 - 2.0 * tail { &mut low } else { &mut high }) =
            angle;
    }
    high.tan() * f64::from(freedom).sqrt()
}

/// The probability that `|t| < tan(angle) × √freedom`, which is a finite series in the cosine.
fn central_mass(angle: f64, freedom: u32) -> f64 {
    let (sine, cosine) = angle.sin_cos();
    let odd = freedom % 2;
    let (mut term, mut sum) = (if odd == 1 { cosine } else { 1.0 }, 0.0);
    for power in (odd..freedom.saturating_sub(1)).step_by(2) {
        sum += term;
        term *= cosine * cosine * f64::from(power + 1) / f64::from(power + 2);
    }
    if odd == 1 { (angle + sine * sum) / FRAC_PI_2 } else { sine * sum }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn critical_values_are_those_of_the_tables() {
        for (tail, freedom, expected) in [
            (0.025, 1, 12.706),
            (0.025, 2, 4.303),
            (0.025, 3, 3.182),
            (0.005, 4, 4.604),
            (0.0005, 7, 5.408),
            (0.0005, 30, 3.646),
            (0.025, 120, 1.980),
        ] {
            let value = critical_value(tail, freedom);
            assert!((value - expected).abs() < 1e-3, "{tail}, {freedom}: {value}");
        }
    }
}
