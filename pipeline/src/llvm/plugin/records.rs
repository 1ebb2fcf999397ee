//! Reads what the plugin prints. `plugin.cpp` describes it.

use std::io::{self, BufRead};

use relive_ir::Listing;

use crate::llvm::log::{Event, LogError, Step};
use crate::llvm::opt::Report;
use crate::llvm::tool::MESSAGE_LIMIT;

/// The plugin's records, read as far as the events taken from them.
pub(in crate::llvm) struct Records<R> {
    input: R,
    module: Option<Listing>,
    /// What `opt` itself said since the last pass started.
    message: String,
}

impl<R: BufRead> Records<R> {
    pub(in crate::llvm) fn new(input: R) -> Self {
        Records {
            input,
            module: None,
            message: String::new(),
        }
    }

    /// The text up to the next NUL. Where `opt` dies, the last one is missing.
    fn field(&mut self) -> io::Result<Result<String, String>> {
        let mut bytes = Vec::new();
        self.input.read_until(0, &mut bytes)?;
        let is_complete = bytes.pop_if(|last| *last == 0).is_some();
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(if is_complete { Ok(text) } else { Err(text) })
    }

    fn fields<const N: usize>(&mut self) -> io::Result<Option<[String; N]>> {
        let fields = (0..N).map(|_| Ok(self.field()?.ok()));
        let fields: Option<Vec<_>> = fields.collect::<io::Result<_>>()?;
        Ok(fields.and_then(|it| it.try_into().ok()))
    }

    fn step(&mut self, pass: String, unit: String, after: Listing) -> Option<Step> {
        let before = self.module.replace(after.clone())?;
        (before != after).then_some(Step {
            pass,
            unit,
            before,
            after,
        })
    }
}

impl<R: BufRead + Send> Report for Records<R> {
    fn next_event(&mut self) -> Result<Option<Event>, LogError> {
        let garbled = || io::Error::other("the plugin's report is garbled; try --plugin never");
        loop {
            let (Ok(said) | Err(said)) = self.field()?;
            let room = MESSAGE_LIMIT.saturating_sub(self.message.len());
            self.message.extend(said.chars().take(room));
            let Some([tag, pass, unit]) = self.fields()? else {
                return Ok(None);
            };
            let module = self.module.clone().unwrap_or_default();
            let after = match tag.as_str() {
                "R" => {
                    self.message.clear();
                    return Ok(Some(Event::Running { pass, unit }));
                }
                "W" => self.fields()?.map(|[text]| module.replaced(&text)),
                "S" => (self.fields()?)
                    .map(|[gone, text]| module.edited(gone.lines(), &text).ok_or_else(garbled))
                    .transpose()?,
                _ => return Err(garbled().into()),
            };
            if let Some(step) = after.and_then(|after| self.step(pass, unit, after)) {
                return Ok(Some(Event::Step(Box::new(step))));
            }
        }
    }

    fn message(&self) -> &str {
        &self.message
    }

    fn has_module(&self) -> bool {
        self.module.is_some()
    }

    /// The output has other numbers, so it is one more step. Nothing changes in that step unless the
    /// plugin overlooked something, which is then checked all the same.
    fn finish(&mut self, output: &str) -> Result<Option<Step>, LogError> {
        let after = (self.module.as_ref()).filter(|_| !output.is_empty());
        let after = after.map(|module| module.replaced(output));
        Ok(after.and_then(|after| self.step("PassManager".to_owned(), String::new(), after)))
    }
}
