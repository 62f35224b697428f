//! From a pcap or a pcapng file to its UDP datagrams.

use std::io::Read;
use std::net::{IpAddr, SocketAddr};

use etherparse::{EtherType, LaxNetSlice, LaxSlicedPacket, TransportSlice};
use pcap_parser::traits::{PcapNGPacketBlock, PcapReaderIterator};
use pcap_parser::{Block, LegacyPcapReader, Linktype, PcapBlockOwned, PcapError, PcapNGReader};

use super::play::{Micros, SECOND};
use super::skips::Skip;
use super::traffic::Traffic;

/// The largest frame or block.
const MAX_BLOCK_BYTES: usize = 1 << 20;
/// The most interfaces in a section of a pcapng file.
const MAX_INTERFACES: usize = 1024;

/// The size of the headers of PPPoE and PPP together.
const PPPOE_HEADER_BYTES: usize = 8;
const PPPOE_SESSION: EtherType = EtherType(0x8864);

/// The two kinds of file that hold frames.
#[derive(Clone, Copy)]
pub(super) enum Format {
    Pcap,
    PcapNg,
}

impl Format {
    /// The format of a file that begins with `head`, if it is either.
    pub fn of(head: &[u8]) -> Option<Self> {
        match head {
            [0x0A, 0x0D, 0x0D, 0x0A, ..] => Some(Self::PcapNg),
            [0xA1, 0xB2, ..] | [_, _, 0xB2, 0xA1, ..] => Some(Self::Pcap),
            _ => None,
        }
    }
}

#[derive(Clone, Copy)]
struct Interface {
    link: Linktype,
    /// How many units of the interface's time stamps make a second.
    resolution: u64,
}

/// Gives every datagram to `traffic`. Damage after the file's header only ends the reading.
pub(super) fn read(format: Format, mut bytes: impl Read, traffic: &mut Traffic) -> Result<(), &'static str> {
    const BAD_HEADER: &str = "its header is damaged or cut short";
    // The readers look for the header in what their first read gives, and a pipe may give very little.
    let mut head = Vec::new();
    let is_readable = bytes.by_ref().take(MAX_BLOCK_BYTES as u64 / 2).read_to_end(&mut head).is_ok();
    let whole = head.chain(bytes.take(if is_readable { u64::MAX } else { 0 }));
    match format {
        Format::Pcap => read_blocks(LegacyPcapReader::new(MAX_BLOCK_BYTES, whole).map_err(|_| BAD_HEADER)?, traffic),
        Format::PcapNg => read_blocks(PcapNGReader::new(MAX_BLOCK_BYTES, whole).map_err(|_| BAD_HEADER)?, traffic),
    }
    if !is_readable {
        traffic.skips.note(Skip::Damaged);
    }
    Ok(())
}

fn read_blocks(mut reader: impl PcapReaderIterator, traffic: &mut Traffic) {
    let mut interfaces = Vec::new();
    let fault = loop {
        match reader.next() {
            // A crash can leave a file with any number of zeros at its end.
            Ok((_, PcapBlockOwned::Legacy(frame))) if frame.origlen == 0 && frame.caplen == 0 => break Skip::Damaged,
            Ok((length, block)) => {
                take_block(&block, &mut interfaces, traffic);
                reader.consume_noshift(length);
            }
            Err(PcapError::Incomplete(_)) => {
                if reader.data().len() >= MAX_BLOCK_BYTES || reader.refill().is_err() {
                    break Skip::Damaged;
                }
            }
            Err(PcapError::Eof) => return,
            Err(PcapError::UnexpectedEof) => break Skip::CutShort,
            Err(_) => break Skip::Damaged,
        }
        if traffic.is_full() {
            break Skip::TooLong;
        }
    };
    traffic.skips.advance("frame");
    traffic.skips.note(fault);
}

fn take_block(block: &PcapBlockOwned<'_>, interfaces: &mut Vec<Interface>, traffic: &mut Traffic) {
    let frame = match block {
        PcapBlockOwned::LegacyHeader(header) => {
            let resolution = if header.is_nanosecond_precision() { 1_000_000_000 } else { 1_000_000 };
            return interfaces.push(Interface { link: header.network, resolution });
        }
        PcapBlockOwned::NG(Block::SectionHeader(_)) => return interfaces.clear(),
        PcapBlockOwned::NG(Block::InterfaceDescription(it)) if interfaces.len() < MAX_INTERFACES => {
            let (base, power): (u64, _) =
                if it.if_tsresol < 0x80 { (10, it.if_tsresol) } else { (2, it.if_tsresol - 0x80) };
            return interfaces.push(Interface { link: it.linktype, resolution: base.saturating_pow(power.into()) });
        }
        PcapBlockOwned::Legacy(frame) => interfaces
            .first()
            .map(|on| (*on, u64::from(frame.ts_sec) * on.resolution + u64::from(frame.ts_usec), frame.data)),
        PcapBlockOwned::NG(Block::EnhancedPacket(frame)) => interfaces
            .get(frame.if_id as usize)
            .map(|on| (*on, u64::from(frame.ts_high) << 32 | u64::from(frame.ts_low), frame.packet_data())),
        // It has no time.
        PcapBlockOwned::NG(Block::SimplePacket(_)) => None,
        PcapBlockOwned::NG(_) => return,
    };
    traffic.skips.advance("frame");
    let datagram = frame.ok_or(Skip::LinkType).and_then(|(on, stamp, bytes)| {
        let time = Micros::try_from(i128::from(stamp) * i128::from(SECOND) / i128::from(on.resolution));
        Ok((time.map_err(|_| Skip::BadPacket)?, udp(&slice(on.link, bytes)?).ok_or(Skip::OtherTraffic)?))
    });
    match datagram {
        Ok((time, (ends, payload))) => traffic.add_datagram(time, ends, payload),
        Err(skip) => traffic.skips.note(skip),
    }
}

/// The layers of a frame. Lengths in its IP header are not relied on, since the community's logger leaves them at 0.
fn slice(link: Linktype, frame: &[u8]) -> Result<LaxSlicedPacket<'_>, Skip> {
    let ip_after = |header: usize| LaxSlicedPacket::from_ip(frame.get(header..)?).ok();
    let typed = |type_at: usize, header: usize| {
        let ether_type = EtherType(u16::from_be_bytes(*frame.get(type_at..)?.first_chunk()?));
        let packet = LaxSlicedPacket::from_ether_type(ether_type, frame.get(header..)?);
        match packet.ether_payload().filter(|inner| inner.ether_type == PPPOE_SESSION) {
            Some(inner) => LaxSlicedPacket::from_ip(inner.payload.get(PPPOE_HEADER_BYTES..)?).ok(),
            None => Some(packet),
        }
    };
    let packet = match link {
        Linktype::ETHERNET => typed(12, 14),
        Linktype::LINUX_SLL => typed(14, 16),
        Linktype::LINUX_SLL2 => typed(0, 20),
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 => ip_after(0),
        Linktype::NULL | Linktype::LOOP => ip_after(4),
        _ => return Err(Skip::LinkType),
    };
    packet.ok_or(Skip::OtherTraffic)
}

/// Where a datagram is from and to, and what it holds.
fn udp<'a>(packet: &LaxSlicedPacket<'a>) -> Option<([SocketAddr; 2], &'a [u8])> {
    let Some(TransportSlice::Udp(udp)) = &packet.transport else { return None };
    let (from, to): (IpAddr, IpAddr) = match packet.net.as_ref()? {
        LaxNetSlice::Ipv4(ip) => (ip.header().source_addr().into(), ip.header().destination_addr().into()),
        LaxNetSlice::Ipv6(ip) => (ip.header().source_addr().into(), ip.header().destination_addr().into()),
        LaxNetSlice::Arp(_) => return None,
    };
    Some(([(from, udp.source_port()).into(), (to, udp.destination_port()).into()], udp.payload()))
}
