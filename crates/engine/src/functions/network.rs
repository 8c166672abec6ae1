//! Arithmetic on IP networks.

use std::net::{Ipv4Addr, Ipv6Addr};

use ecow::eco_format;
use num_traits::ToPrimitive;

use super::call::unsupported;
use super::signature::{Rest, function, reject, rejection};
use super::{Context, Dialect, Function, ONLY_TOFU};
use crate::diagnostic::Result;
use crate::value::{Number, Str, Value};
use crate::versions::Behaviour;

pub(super) const FUNCTIONS: &[Function] = &[
    function!(cidrcontains(cx, &str, &str) -> Bool).only(ONLY_TOFU).needs(Behaviour::TofuFunctions),
    function!(cidrhost(cx, &str, &Number) -> String),
    function!(cidrnetmask(cx, &str) -> String),
    function!(cidrsubnet(cx, &str, i64, &Number) -> String),
    function!(cidrsubnets(cx, &str, Rest<i64>) -> Strings),
];

#[derive(Clone, Copy)]
struct Network {
    address: u128,
    prefix: u32,
    /// 32 or 128.
    bits: u32,
}

/// A number whose lowest `count` bits are set.
fn ones(count: u32) -> u128 {
    u128::MAX.checked_shr(128 - count).unwrap_or(0)
}

fn decimal(digits: &str) -> Option<u8> {
    digits.parse().ok().filter(|_| !digits.starts_with('+'))
}

impl Network {
    fn parse(cx: &dyn Context, text: &str) -> Result<Self> {
        let network = text.split_once('/').and_then(|(address, prefix)| {
            let host = Self::host(cx.dialect(), address)?;
            let prefix = u32::from(decimal(prefix)?);
            Some(Self { address: host.address & !ones(host.bits.checked_sub(prefix)?), prefix, ..host })
        });
        network.ok_or_else(|| rejection!("{text:?} is not a network such as 10.0.0.0/16"))
    }

    /// OpenTofu reads leading zeros as decimal, and Terragrunt refuses them.
    fn host(dialect: Dialect, text: &str) -> Option<Self> {
        let strict = |text: &str| match text.parse::<Ipv4Addr>() {
            Ok(address) => Some(Self { address: address.to_bits().into(), prefix: 32, bits: 32 }),
            Err(_) => Some(Self { address: text.parse::<Ipv6Addr>().ok()?.to_bits(), prefix: 128, bits: 128 }),
        };
        let unpadded = |field| {
            let zeros = str::bytes(field).take_while(|byte| *byte == b'0').count();
            let is_all_zeros = !field[zeros..].starts_with(|next: char| next.is_ascii_hexdigit());
            &field[zeros.saturating_sub(is_all_zeros.into())..]
        };
        let lenient = || strict(&text.split_inclusive(['.', ':']).map(unpadded).collect::<String>());
        strict(text).or_else(|| (dialect == Dialect::Tofu).then(lenient)?)
    }

    fn host_bits(self) -> u32 {
        self.bits - self.prefix
    }

    fn is_mapped(self) -> bool {
        self.address >> 32 == 0xffff
    }

    /// The tools treat an IPv4 address inside IPv6 as one family here and as the other there.
    fn unmapped(self) -> Result<Self> {
        if self.is_mapped() { Err(unsupported("with an IPv4 address mapped into IPv6")) } else { Ok(self) }
    }

    fn address_text(self) -> Result<Str> {
        if self.unmapped()?.bits != 32 {
            return Ok(eco_format!("{}", Ipv6Addr::from_bits(self.address)));
        }
        let mut text = Str::new();
        for byte in (self.address as u32).to_be_bytes() {
            text.push_str(if text.is_empty() { "" } else { "." });
            text.push_str(itoa::Buffer::new().format(byte));
        }
        Ok(text)
    }

    fn text(self) -> Result<Str> {
        Ok(self.address_text()? + "/" + itoa::Buffer::new().format(self.prefix))
    }

    fn extended_prefix(self, new_bits: i64) -> Result<u32> {
        match new_bits.saturating_add(self.prefix.into()) {
            ..0 => Err(unsupported("with a negative prefix length")),
            prefix if prefix <= self.bits.into() => Ok(prefix as u32),
            _ => reject!("a /{} has no room for {new_bits} more bits", self.prefix),
        }
    }
}

/// The size of a whole number, and whether it is below zero.
fn magnitude(number: &Number) -> Result<(u128, bool)> {
    let size = match number.as_small() {
        Some(small) => Some(small.unsigned_abs().into()),
        None => number.to_integer().and_then(|integer| integer.magnitude().to_u128()),
    };
    let size = size.ok_or_else(|| rejection!("a whole number of at most 128 bits is required"))?;
    Ok((size, number.is_negative() && size > 0))
}

/// Whether a network holds an address or all of another network.
fn cidrcontains(cx: &mut dyn Context, outer: &str, inner: &str) -> Result<bool> {
    let outer = Network::parse(cx, outer)?.unmapped()?;
    let inner = Network::host(cx.dialect(), inner).map_or_else(|| Network::parse(cx, inner), Ok)?.unmapped()?;
    if outer.bits != inner.bits {
        reject!("IPv4 and IPv6 cannot be compared");
    }
    Ok(inner.prefix >= outer.prefix && inner.address & !ones(outer.host_bits()) == outer.address)
}

/// The address of a numbered host. A negative number counts from the end.
fn cidrhost(cx: &mut dyn Context, network: &str, number: &Number) -> Result<Str> {
    let (network, (size, from_end)) = (Network::parse(cx, network)?, magnitude(number)?);
    let (last, distance) = (ones(network.host_bits()), size - u128::from(from_end));
    if distance > last {
        reject!("a /{} has no host {number}", network.prefix);
    }
    let host = if from_end { last - distance } else { distance };
    // In a mapped network the tools put the number where an IPv4 address would end.
    let host = if network.is_mapped() { host << 96 } else { host };
    Network { address: network.address | host, ..network }.address_text()
}

/// The prefix length as a mask such as `255.255.0.0`.
fn cidrnetmask(cx: &mut dyn Context, network: &str) -> Result<Str> {
    let network = Network::parse(cx, network)?.unmapped()?;
    if network.bits == 128 && cx.dialect() == Dialect::Tofu {
        reject!("an IPv6 network has no netmask");
    }
    Network { address: ones(network.bits) & !ones(network.host_bits()), ..network }.address_text()
}

/// The numbered subnet among those whose prefix is `new_bits` longer.
fn cidrsubnet(cx: &mut dyn Context, network: &str, new_bits: i64, number: &Number) -> Result<Str> {
    let (network, (size, is_negative)) = (Network::parse(cx, network)?.unmapped()?, magnitude(number)?);
    let prefix = network.extended_prefix(new_bits)?;
    if size > ones(prefix.checked_sub(network.prefix).unwrap_or(prefix)) {
        if !(0..64).contains(&new_bits) || size > u64::MAX.into() {
            return Err(unsupported("with a number that overflows unnoticed"));
        }
        reject!("{new_bits} bits have no room for subnet {number}");
    }
    let offset = size.checked_shl(network.bits - prefix).unwrap_or(0);
    // The tools combine a negative number in two's complement, and then drop the sign.
    let address =
        if is_negative { (network.address | offset.wrapping_neg()).wrapping_neg() } else { network.address | offset };
    Network { address, prefix, ..network }.text()
}

/// Consecutive subnets, each with a prefix longer by the given bits.
fn cidrsubnets(cx: &mut dyn Context, network: &str, new_bits: Rest<i64>) -> Result<Value> {
    let network = Network::parse(cx, network)?.unmapped()?;
    // The tools take an address of zero to mean that they have run past the last one.
    let mut free = Some(network.address).filter(|address| *address != 0);
    let mut subnets = Vec::new();
    for new_bits in new_bits.iter() {
        let new_bits @ 1..=32 = new_bits? else { reject!("each subnet must extend the prefix by 1 to 32 bits") };
        let prefix = network.extended_prefix(new_bits)?;
        let hosts = ones(network.bits - prefix);
        let aligned = free.and_then(|free| free.checked_add(hosts)).map(|end| end & !hosts);
        let Some(address) = aligned.filter(|address| address & !ones(network.host_bits()) == network.address) else {
            reject!("there is no room for a /{prefix} after {} subnets", subnets.len());
        };
        subnets.push(Network { address, prefix, ..network }.text()?);
        free = (address | hosts).checked_add(1);
    }
    Ok(Value::string_list(subnets))
}
