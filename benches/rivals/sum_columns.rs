//! Sums the five columns of a Krug file on stdin: `sum_columns casemill|csv`.

use std::error::Error;
use std::fs::File;

use casemill::{Input, Reader, Rows};

type Sums = [i64; 5];

fn with_casemill(file: File) -> Result<Sums, Box<dyn Error>> {
    let add = |sums: Sums, rows: &Rows| {
        std::array::from_fn(|index| sums[index] + rows.column(index).iter().sum::<i64>())
    };
    let merge = |a: Sums, b: Sums| std::array::from_fn(|index| a[index] + b[index]);
    Ok(Reader::new(5).skip_lines(1).fold(Input::file(file), Sums::default, add, merge)?)
}

fn with_csv(file: File) -> Result<Sums, Box<dyn Error>> {
    // The count line passes for a header.
    let mut reader = csv::ReaderBuilder::new().delimiter(b' ').flexible(true).from_reader(file);
    let (mut record, mut sums) = (csv::StringRecord::new(), Sums::default());
    while reader.read_record(&mut record)? {
        for (sum, cell) in sums.iter_mut().zip(&record) {
            *sum += cell.parse::<i64>()?;
        }
    }
    Ok(sums)
}

fn main() -> Result<(), Box<dyn Error>> {
    let sum = match std::env::args().nth(1).as_deref() {
        Some("casemill") => with_casemill,
        Some("csv") => with_csv,
        _ => return Err("usage: sum_columns casemill|csv < FILE".into()),
    };
    println!("{:?}", sum(File::open("/dev/stdin")?)?);
    Ok(())
}
