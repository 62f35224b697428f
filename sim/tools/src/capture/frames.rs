//! From a pcap or a pcapng file to its UDP datagrams.

use std::io::Read;
use std::net::{IpAddr, SocketAddr};

use etherparse::{NetSlice, SlicedPacket, TransportSlice};
use pcap_parser::traits::PcapNGPacketBlock;
use pcap_parser::{Block, Linktype, PcapBlockOwned, PcapError};

use super::play::{Micros, SECOND};
use super::skips::Skip;
use super::traffic::Traffic;

/// The largest frame or block.
pub(super) const MAX_BLOCK_BYTES: usize = 1 << 20;
/// The most interfaces in a section of a pcapng file.
const MAX_INTERFACES: usize = 1024;

#[derive(Clone, Copy)]
struct Interface {
    link: Linktype,
    /// How many units of its time stamps make a second.
    resolution: u64,
}

/// Gives every datagram to `traffic`. Damage after the file's header only ends the reading.
pub(super) fn read(bytes: impl Read + Send, traffic: &mut Traffic) -> Result<(), &'static str> {
    let mut reader =
        pcap_parser::create_reader(MAX_BLOCK_BYTES, bytes).map_err(|_| "its header is damaged or cut short")?;
    let mut interfaces = Vec::new();
    let fault = loop {
        match reader.next() {
            Ok((length, block)) => {
                take_block(&block, &mut interfaces, traffic);
                reader.consume_noshift(length);
            }
            Err(PcapError::Incomplete(_)) => {
                if reader.data().len() >= MAX_BLOCK_BYTES || reader.refill().is_err() {
                    break Skip::Damaged;
                }
            }
            Err(PcapError::Eof) => return Ok(()),
            Err(PcapError::UnexpectedEof) => break Skip::CutShort,
            Err(_) => break Skip::Damaged,
        }
        if traffic.is_full() {
            break Skip::TooLong;
        }
    };
    traffic.skips.advance("frame");
    traffic.skips.note(fault);
    Ok(())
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

fn slice(link: Linktype, frame: &[u8]) -> Result<SlicedPacket<'_>, Skip> {
    let after = |header: usize| SlicedPacket::from_ip(frame.get(header..).unwrap_or_default());
    let sliced = match link {
        Linktype::ETHERNET => SlicedPacket::from_ethernet(frame),
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 => after(0),
        Linktype::NULL | Linktype::LOOP => after(4),
        Linktype::LINUX_SLL => after(16),
        Linktype::LINUX_SLL2 => after(20),
        _ => return Err(Skip::LinkType),
    };
    sliced.map_err(|_| Skip::OtherTraffic)
}

/// Where a datagram is from and to, and what it holds.
fn udp<'a>(packet: &SlicedPacket<'a>) -> Option<([SocketAddr; 2], &'a [u8])> {
    let Some(TransportSlice::Udp(udp)) = &packet.transport else { return None };
    let (from, to): (IpAddr, IpAddr) = match packet.net.as_ref()? {
        NetSlice::Ipv4(ip) => (ip.header().source_addr().into(), ip.header().destination_addr().into()),
        NetSlice::Ipv6(ip) => (ip.header().source_addr().into(), ip.header().destination_addr().into()),
        NetSlice::Arp(_) => return None,
    };
    Some(([(from, udp.source_port()).into(), (to, udp.destination_port()).into()], udp.payload()))
}
